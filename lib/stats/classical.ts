// The tests and intervals of the published study.
import { mean, sumSquaredDeviations, type Values } from './descriptive';
import { computeConfidenceInterval, type Interval, tUpperTail, twoSidedP } from './distributions';

export interface PairedT {
  meanDifference: number;
  interval: Interval;
  t: number;
  df: number;
  p: number;
  /** One-sided, for x above y. */
  pGreater: number;
}

export function runPairedTTest(x: Values, y: Values): PairedT {
  const differences = Float64Array.from(x).map((value, i) => value - y[i]);
  const df = x.length - 1;
  const meanDifference = mean(differences);
  const se = Math.sqrt(sumSquaredDeviations(differences) / df / x.length);
  const t = meanDifference / se;
  return {
    meanDifference,
    interval: computeConfidenceInterval(meanDifference, se, df),
    t,
    df,
    p: twoSidedP(t, df),
    pGreater: tUpperTail(t, df),
  };
}

export interface Correlation {
  r: number;
  interval: Interval;
  p: number;
}

export function pearson(x: Values, y: Values): Correlation {
  const n = x.length;
  const [meanX, meanY] = [mean(x), mean(y)];
  let products = 0;
  for (let i = 0; i < n; i++) products += (x[i] - meanX) * (y[i] - meanY);
  const r = Math.max(-1, Math.min(1, products / Math.sqrt(sumSquaredDeviations(x) * sumSquaredDeviations(y))));
  const [low, high] =
    n > 3 ? computeConfidenceInterval(Math.atanh(r), 1 / Math.sqrt(n - 3), Infinity).map(Math.tanh) : [-1, 1];
  // Two points always lie on a line.
  const p = n === 2 ? 1 : twoSidedP(r * Math.sqrt((n - 2) / (1 - r * r)), n - 2);
  return { r, interval: [low, high], p };
}

/** Tied values share the mean of their ranks. */
export function computeRanks(values: Values): Float64Array {
  const rankByValue = new Map<number, number>();
  const sorted = Float64Array.from(values).sort();
  for (let first = 0, end = 0; first < sorted.length; first = end) {
    do end++;
    while (sorted[end] === sorted[first]);
    rankByValue.set(sorted[first], (first + end) / 2);
  }
  return Float64Array.from(values).map((value) => rankByValue.get(value) ?? NaN);
}

export const spearman = (x: Values, y: Values): number => pearson(computeRanks(x), computeRanks(y)).r;

/** The credible interval of a mean under Jeffreys' prior, as scipy's bayes_mvs gives it. */
export function computeBayesianMean(values: Values, level = 0.95): { mean: number; interval: Interval } {
  const n = values.length;
  const [center, variance] = [mean(values), sumSquaredDeviations(values) / n];
  const interval =
    n > 1000
      ? computeConfidenceInterval(center, Math.sqrt(variance / n), Infinity, level)
      : computeConfidenceInterval(center, Math.sqrt(variance / (n - 1)), n - 1, level);
  return { mean: center, interval };
}
