// Compares a word's rate in two corpora, with groups of sources as the sampling unit.
import { sum, sumSquaredDeviations, type Values } from './descriptive';
import { twoSidedP } from './distributions';

export interface RateEstimate {
  count: number;
  size: number;
  /** Of count / size, between groups. */
  variance: number;
  groupCount: number;
}

export function estimateRate(counts: Values, sizes: readonly number[]): RateEstimate {
  const count = sum(counts);
  const size = sum(sizes);
  // The delete-one-group jackknife. It stays large when one large group holds every occurrence.
  const replicates = [];
  for (let group = 0; group < sizes.length; group++) {
    if (sizes[group] > 0) replicates.push((count - counts[group]) / (size - sizes[group]));
  }
  const groupCount = replicates.length;
  return { count, size, groupCount, variance: (sumSquaredDeviations(replicates) * (groupCount - 1)) / groupCount };
}

/** Half an occurrence keeps the ratio finite for a word that one side lacks. */
export const computeLogRatio = (
  a: Pick<RateEstimate, 'count' | 'size'>,
  b: Pick<RateEstimate, 'count' | 'size'>,
): number => Math.log2((a.count || 0.5) / a.size / ((b.count || 0.5) / b.size));

/** The two-sided p of Welch's t. Each variance is at least that of Poisson counts at the pooled rate. */
export function testRates(a: RateEstimate, b: RateEstimate): number {
  const pooledRate = (a.count + b.count) / (a.size + b.size);
  const varianceA = Math.max(a.variance, pooledRate / a.size);
  const varianceB = Math.max(b.variance, pooledRate / b.size);
  const df = (varianceA + varianceB) ** 2 / (varianceA ** 2 / (a.groupCount - 1) + varianceB ** 2 / (b.groupCount - 1));
  const t = (a.count / a.size - b.count / b.size) / Math.sqrt(varianceA + varianceB);
  return Number.isFinite(t) && df > 0 ? twoSidedP(t, df) : NaN;
}
