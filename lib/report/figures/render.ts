import type { YieldPoint } from '../../common/event-loop';
import { type FigureId, figureIds } from '../../results/layout';
import type { Results } from '../../results/types';
import { type Figure, renderFigureImages } from '../figure-markup';
import { specifyFactorForest, specifyOverlapForest } from './forest';
import { specifyMap, specifyMatrix, specifyTree } from './overview';
import { specifyHeatMap, specifyHistograms, specifyViolins } from './paper';
import type { FigureSpec } from './plot';
import { specifyGaps, specifyLevels } from './verdict';
import { specifyIsoglosses, specifyTrajectories, specifyWordScatter } from './words';

/** Each returns undefined where its figure does not apply to the study. */
const specifiers: Record<FigureId, (results: Results) => FigureSpec | undefined> = {
  'three-levels': ({ summary }) => specifyLevels(summary),
  gaps: ({ summary }) => specifyGaps(summary),
  'word-usage': specifyWordScatter,
  trajectories: specifyTrajectories,
  isoglosses: specifyIsoglosses,
  'overview-matrix': ({ summary: { overview } }) => overview && specifyMatrix(overview),
  'overview-tree': ({ summary: { overview } }) => overview && specifyTree(overview),
  'overview-map': ({ summary: { overview } }) => overview && specifyMap(overview),
  'heat-map': ({ summary }) => specifyHeatMap(summary),
  'figure3-violins': specifyViolins,
  'figure2-histograms': specifyHistograms,
  regression: specifyOverlapForest,
  'lexical-factors': specifyFactorForest,
};

export const loadFigureLibraries = () => Promise.all([import('@observablehq/plot'), import('linkedom')]);

export async function renderFigures(results: Results, yieldPoint: YieldPoint): Promise<Map<FigureId, Figure>> {
  const [plot, { parseHTML }] = await loadFigureLibraries();
  const { document } = parseHTML('<html></html>');
  const figures = new Map<FigureId, Figure>();
  for (const id of figureIds) {
    await yieldPoint();
    const spec = specifiers[id](results);
    if (!spec) continue;
    const { title, caption, draw } = spec;
    figures.set(id, {
      name: id,
      title,
      caption,
      ...renderFigureImages(title, (width) => draw({ plot, document, width })),
    });
  }
  return figures;
}
