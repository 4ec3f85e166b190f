// The published protocol: reshuffled models of each variety, compared with each other and across varieties.
import { mapWithYield } from '../common/event-loop';
import { createPermutation, createRng } from '../common/random';
import { type Condition, findCondition, type PaperDetails, type PaperSummary, type WordList } from '../results/types';
import type { WordColumn, WordColumns } from '../results/word-table';
import { computeBayesianMean, computeRanks, pearson, runPairedTTest } from '../stats/classical';
import { concatArrays, elementwiseMean, listPairs, range } from '../stats/descriptive';
import { type AnalysisContext, computeOverlaps, type NeighborLists } from '../stats/overlap';
import { buildFrequencyColumn } from './frequencies';
import { fitOverlapRegressions } from './regressions';

export interface PaperVariety {
  name: string;
  group?: string;
  /** Each model's neighbors of the targets. */
  lists: NeighborLists[];
}

const publishedKs = [5, 10, 25, 50];

/** The depth to search to, so that one search serves every k. */
export const getMaxK = (k: number): number => Math.max(k, ...publishedKs);

/** Which models to compare. Between two varieties of five, ten pairs in which every model appears twice. */
function listModelPairs(a: PaperVariety, b: PaperVariety): [NeighborLists, NeighborLists][] {
  if (a === b) return listPairs(a.lists);
  const size = a.lists.length;
  const isBalanced = size === b.lists.length && size > 2;
  return a.lists.flatMap((first, i) =>
    (isBalanced ? [(i + 1) % size, (i + size - 1) % size] : range(b.lists.length)).map(
      (j): [NeighborLists, NeighborLists] => [first, b.lists[j]],
    ),
  );
}

const maxBinCount = 50;

function computeHistogram(series: readonly Float64Array[], k: number): number[] {
  const fractions = new Array<number>(k + 1).fill(0);
  const weight = 1 / (series.length * series[0].length);
  for (const values of series) {
    for (let i = 0; i < values.length; i++) fractions[Math.round(values[i] * k)] += weight;
  }
  return fractions;
}

export async function analyzePaperProtocol(
  varieties: readonly PaperVariety[],
  targets: WordList,
  { k, seed, usesLexicon, idCount, yieldPoint }: AnalysisContext & { k: number; seed: number; usesLexicon: boolean },
): Promise<{ summary: PaperSummary; details: PaperDetails; notes: string[] }> {
  const ks = [...new Set([...publishedKs, k])].sort((a, b) => a - b);
  const compared = [
    ...varieties.filter(({ lists }) => lists.length > 1).map((variety) => [variety, variety]),
    ...listPairs(varieties),
  ];
  const conditions = await mapWithYield(compared, yieldPoint, async ([first, second]) => {
    const [a, b] = [first.name, second.name];
    // Names in order, so that the draw below does not depend on the order of the varieties.
    const pairs = a <= b ? listModelPairs(first, second) : listModelPairs(second, first);
    const byPair = await mapWithYield(pairs, yieldPoint, ([x, y]) => computeOverlaps(x, y, ks, idCount));
    const byK = ks.map((_, index) => byPair.map((values) => values[index]));
    const series = byK[ks.indexOf(k)];
    const meansByK = byK.map(elementwiseMean);
    const ranksByK = meansByK.map(computeRanks);
    return {
      a,
      b,
      groups: a === b ? [] : [first.group, second.group].filter((group) => group !== undefined).sort(),
      // The values of all model pairs are large, and only the summary by group needs them later.
      series: first.group === undefined ? [] : series,
      firstPair: series[0],
      overall: { pairs: series.length, ...computeBayesianMean(concatArrays(series)) },
      means: meansByK[ks.indexOf(k)],
      drawn: series[createPermutation(series.length, createRng(seed, 't-test', ...[a, b].sort()))[0]],
      histograms: byK.map((values, index) => computeHistogram(values, Math.min(ks[index], maxBinCount))),
      correlations: listPairs(range(ks.length)).map(([i, j]) => {
        const [x, y] = [meansByK[i], meansByK[j]];
        return { a, b, k1: ks[i], k2: ks[j], ...pearson(x, y), spearman: pearson(ranksByK[i], ranksByK[j]).r };
      }),
    };
  });

  const grouped = conditions.filter(({ groups }) => groups.length === 2);
  const groupPairs = [...new Map(grouped.map(({ groups }) => [groups.join('\n'), groups])).values()];
  const listBetweenConditions = (name: string) =>
    conditions
      .filter(({ a, b }) => a !== b && (a === name || b === name))
      .map((condition) => ({ ...condition, other: condition.a === name ? condition.b : condition.a }));
  const { frequencies, attributes } = targets;
  const { fits, notes } = fitOverlapRegressions(
    varieties.map(({ name }) => ({ name, overlaps: listBetweenConditions(name).map(({ means }) => means) })),
    [...attributes, ...(frequencies ? [{ name: 'frequency', kind: 'scalar', values: frequencies } as const] : [])],
  );
  const summary: PaperSummary = {
    targets: targets.words.length,
    usesLexicon,
    conditions: conditions.map(({ a, b, overall }) => ({ a, b, ...overall })),
    groups: groupPairs.map(([a, b]) => {
      const members = grouped.filter(({ groups }) => groups[0] === a && groups[1] === b);
      return { a, b, ...computeBayesianMean(concatArrays(members.flatMap(({ series }) => series))) };
    }),
    correlations: conditions.flatMap(({ correlations }) => correlations),
    tTests: varieties.flatMap(({ name }) => {
      const within = findCondition(conditions, name, name);
      return within
        ? listBetweenConditions(name).map(({ other, drawn: testedPair }) => ({
            a: name,
            b: other,
            ...runPairedTTest(within.drawn, testedPair),
          }))
        : [];
    }),
    regressions: fits,
  };
  const details = conditions.map(({ a, b, means, firstPair, histograms }) => ({ a, b, means, firstPair, histograms }));
  return { summary, details: { ...targets, ks, conditions: details }, notes };
}

/** Without `paper`, the columns are empty. Where they are the only overlaps (`isPrimary`), the report shows them all. */
export function buildPaperColumns({ a, b }: Condition, isPrimary: boolean, paper?: PaperDetails): WordColumns {
  const createColumn = (key: string, x: string, y: string, heading: string | false, help: string): WordColumn => ({
    key,
    values: findCondition(paper?.conditions, x, y)?.means ?? [],
    display: heading ? { heading, help, style: 'percent' } : undefined,
  });
  const columns = [
    createColumn('paperWithinA', a, a, isPrimary && `Within ${a}`, 'Overlap on retraining (%)'),
    createColumn('paperWithinB', b, b, isPrimary && `Within ${b}`, 'Overlap on retraining (%)'),
    createColumn(
      'paperBetween',
      a,
      b,
      isPrimary ? 'Between' : 'Between, full size',
      "Overlap between the two varieties' full-size models (%)",
    ),
    buildFrequencyColumn(paper?.frequencies ?? []),
  ];
  return { words: paper?.words ?? [], columns };
}
