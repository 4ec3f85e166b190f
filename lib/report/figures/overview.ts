// Three or more varieties at once: the matrix, the tree and the map.
import { formatFixed, formatInteger, formatPercent, formatPercentagePoints } from '../../common/format';
import type { Overview, TreeNode } from '../../results/usage-types';
import { isolateText } from '../markup';
import { createConditionLookup } from '../pairs';
import { colors, estimateTextWidth, truncateLabel } from '../svg/drawing';
import { drawMatrix } from '../svg/matrix';
import { drawVarietyMap } from '../svg/variety-map';
import { addAxisLabel, drawPlot, type FigureSpec } from './plot';

export const overviewMeasures = {
  gap: { label: 'Gap (percentage points)', factor: 100, formatValue: formatPercentagePoints },
  usageDistance: { label: 'Mean usage distance', factor: 1, formatValue: (value: number) => formatFixed(value, 3) },
};

const minSupport = 0.7;

/** Puts first the subtree whose earliest variety is earlier in the study, which keeps a sequence in order. */
function sortTree(node: TreeNode, varieties: readonly string[]): TreeNode {
  if ('variety' in node) return node;
  const getFirstIndex = (child: TreeNode) => Math.min(...listLeaves(child).map((name) => varieties.indexOf(name)));
  const [left, right] = node.children.map((child) => sortTree(child, varieties));
  return { ...node, children: getFirstIndex(left) < getFirstIndex(right) ? [left, right] : [right, left] };
}

const listLeaves = (node: TreeNode): string[] =>
  'variety' in node ? [node.variety] : node.children.flatMap(listLeaves);

export function specifyMatrix({ measure, words, varieties, ordered, distances, tree }: Overview): FigureSpec {
  const { label, formatValue } = overviewMeasures[measure];
  const getDistance = createConditionLookup(distances);
  const getCell = (a: string, b: string) => {
    const distance = getDistance(a, b);
    if (!distance) return undefined;
    const { estimate, interval } = distance;
    const lines = [formatValue(estimate), interval.map(formatValue).join(' to ')];
    return { value: estimate, lines, isMarked: interval[0] <= 0 };
  };
  const isTreeOrder = !ordered && varieties.length > 8;
  const names = isTreeOrder ? listLeaves(sortTree(tree, varieties)) : varieties;
  const largest = Math.max(0, ...distances.map(({ estimate }) => estimate));
  return {
    title: 'Distances between the varieties',
    caption:
      `All pairs are measured on the same ${formatInteger(words)} words. ${isTreeOrder ? 'Varieties are in the order of the tree. ' : ''}` +
      'Cells give the estimate and its 95% interval where they fit; otherwise a cross marks an interval that reaches zero. The table of distances has every interval.',
    draw: ({ width }) => drawMatrix(names, getCell, { label, domain: [0, largest], formatValue }, width),
  };
}

export function specifyTree({ measure, varieties, tree }: Overview): FigureSpec {
  const { label, factor } = overviewMeasures[measure];
  const leaves: string[] = [];
  const segments: { x1: number; y1: number; x2: number; y2: number; isSupported: boolean }[] = [];
  const clusters: { x: number; y: number; support: number }[] = [];
  const layOut = (node: TreeNode): { x: number; y: number; isSupported: boolean } => {
    if ('variety' in node) return { x: 0, y: leaves.push(node.variety) - 1, isSupported: true };
    const [first, second] = node.children.map(layOut);
    const [x, y] = [Math.max(factor * node.height, first.x, second.x), (first.y + second.y) / 2];
    const isSupported = node.support >= minSupport;
    segments.push(
      { x1: x, y1: first.y, x2: x, y2: second.y, isSupported },
      ...[first, second].map((child) => ({
        x1: x,
        y1: child.y,
        x2: child.x,
        y2: child.y,
        isSupported: child.isSupported,
      })),
    );
    clusters.push({ x, y, support: node.support });
    return { x, y, isSupported };
  };
  const root = layOut(sortTree(tree, varieties));
  return {
    title: 'Tree of the varieties',
    caption: `Varieties that join further right are more alike. A number is the percentage of jackknife replicates that have the cluster; clusters below ${formatPercent(minSupport, 0)} are dashed and have no number.`,
    draw: (context) => {
      const { plot, width } = context;
      const names = leaves.map((name) => truncateLabel(name, 0.36 * width));
      const drawSegments = (isSupported: boolean) =>
        plot.link(
          segments.filter((segment) => segment.isSupported === isSupported),
          {
            x1: 'x1',
            y1: 'y1',
            x2: 'x2',
            y2: 'y2',
            strokeWidth: 1.2,
            ...(isSupported ? { strokeLinecap: 'square' } : { stroke: colors.muted, strokeDasharray: '3 2' }),
          },
        );
      const drawing = drawPlot(context, {
        height: leaves.length * (leaves.length > 16 ? 15 : 28) + 34,
        marginLeft: 26,
        marginRight: 12 + Math.max(...names.map(estimateTextWidth)),
        x: { domain: [root.x || 1, 0], ticks: width / 110 },
        y: { domain: [leaves.length - 0.3, -0.5], axis: null },
        marks: [
          drawSegments(false),
          drawSegments(true),
          plot.text(names.map(isolateText), { x: 0, y: (_, index) => index, textAnchor: 'start', dx: 6 }),
          // Every replicate has the root.
          plot.text(
            clusters.slice(0, -1).filter(({ support }) => support >= minSupport),
            {
              x: 'x',
              y: 'y',
              text: ({ support }: (typeof clusters)[number]) => (100 * support).toFixed(0),
              textAnchor: 'start',
              dx: 3,
              fontSize: 11,
              fill: colors.darkBlue,
              stroke: 'white',
              strokeWidth: 3,
            },
          ),
        ],
      });
      return addAxisLabel(drawing, label);
    },
  };
}

export const specifyMap = ({ map, mapVariance, ordered }: Overview): FigureSpec => ({
  title: 'Map of the varieties',
  caption: `Varieties that are close use words alike. The map is the classical scaling of the distances and keeps ${formatPercent(mapVariance, 0)} of their variance; its directions have no meaning.${ordered ? ' The line joins the varieties in order.' : ''}`,
  draw: ({ width }) => drawVarietyMap(map, width, { isOrdered: ordered }),
});
