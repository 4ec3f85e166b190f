/** Row `row` of a row-major matrix with `width` columns, without a copy. */
export const sliceRow = <T extends { subarray(begin: number, end: number): unknown }>(
  matrix: T,
  row: number,
  width: number,
): T => matrix.subarray(row * width, (row + 1) * width) as T;

/** Copies `rows` of a row-major matrix with `width` columns. A row of -1 becomes zeros. */
export function gatherRows(matrix: Float32Array, width: number, rows: ArrayLike<number>): Float32Array {
  const gathered = new Float32Array(rows.length * width);
  for (let index = 0; index < rows.length; index++) {
    if (rows[index] >= 0) gathered.set(sliceRow(matrix, rows[index], width), index * width);
  }
  return gathered;
}

/** How many of the ascending `values` are at most `limit`. */
export function countAtMost(values: ArrayLike<number>, limit: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The position of the pair of items `a` and `b`, in either order, in `listPairs` of `size` items. */
export function getPairIndex(a: number, b: number, size: number): number {
  const [first, second] = [Math.min(a, b), Math.max(a, b)];
  return first * size - (first * (first + 1)) / 2 + second - first - 1;
}

/** Sorts `items` by falling `values[item]`, and cuts them into `binCount` equal parts. */
export function splitByRank(items: readonly number[], values: ArrayLike<number>, binCount: number): number[][] {
  const sorted = items.toSorted((a, b) => values[b] - values[a]);
  const getEdge = (bin: number) => Math.floor((bin * items.length) / binCount);
  return Array.from({ length: binCount }, (_, bin) => sorted.slice(getEdge(bin), getEdge(bin + 1)));
}
