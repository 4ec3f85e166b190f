export type Values = ArrayLike<number> & Iterable<number>;

export function sum(values: Values): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export const mean = (values: Values): number => sum(values) / values.length;

/** The sum of squared distances from the mean. */
export function sumSquaredDeviations(values: Values): number {
  const center = mean(values);
  let total = 0;
  for (let i = 0; i < values.length; i++) total += (values[i] - center) ** 2;
  return total;
}

export function quantiles(values: Values, fractions: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  return fractions.map((fraction) => {
    const position = fraction * (sorted.length - 1);
    const lower = sorted[Math.floor(position)];
    const upper = sorted[Math.ceil(position)];
    return lower + (position % 1) * (upper - lower);
  });
}

export const median = (values: Values): number => quantiles(values, [0.5])[0];

/** The median absolute deviation, scaled to equal the standard deviation of normal data. */
export function robustSd(values: Values): number {
  const center = median(values);
  return 1.4826 * median(Float64Array.from(values).map((value) => Math.abs(value - center)));
}

/** The elementwise mean of arrays of equal length. */
export function elementwiseMean(series: readonly Float64Array[]): Float64Array {
  const total = new Float64Array(series[0].length);
  for (const values of series) for (let i = 0; i < total.length; i++) total[i] += values[i];
  for (let i = 0; i < total.length; i++) total[i] /= series.length;
  return total;
}

export function range(length: number): number[] {
  // Several times faster than Array.from.
  const indices = [];
  for (let index = 0; index < Math.floor(length); index++) indices.push(index);
  return indices;
}

/** Every pair of items, in order. */
export const listPairs = <T>(items: readonly T[]): [T, T][] =>
  items.flatMap((first, index) => items.slice(index + 1).map((second): [T, T] => [first, second]));

/** Concatenates arrays of equal length. */
export function concatArrays(series: readonly Float64Array[]): Float64Array {
  const concatenated = new Float64Array(series.length * series[0].length);
  series.forEach((values, index) => {
    concatenated.set(values, index * values.length);
  });
  return concatenated;
}

export function computeDot(a: Float32Array, offsetA: number, b: Float32Array, offsetB: number, size: number): number {
  let total = 0;
  for (let d = 0; d < size; d++) total += a[offsetA + d] * b[offsetB + d];
  return total;
}

/** NaN if either vector is zero. */
export const computeCosine = (a: Float32Array, b: Float32Array): number =>
  computeDot(a, 0, b, 0, a.length) / Math.sqrt(computeDot(a, 0, a, 0, a.length) * computeDot(b, 0, b, 0, b.length));
