import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { forEachWithYield, type YieldPoint } from '../common/event-loop';
import { computeDot, range } from './descriptive';

/** Subtracts the weighted mean of the rows. `weights` is [rowCount], and sums to 1. */
export function centerRows(rows: Float32Array, dim: number, weights: Float64Array): void {
  const mean = new Float64Array(dim);
  weights.forEach((weight, row) => {
    for (let d = 0; d < dim; d++) mean[d] += weight * rows[row * dim + d];
  });
  for (let row = 0; row < weights.length; row++) for (let d = 0; d < dim; d++) rows[row * dim + d] -= mean[d];
}

// The loops below handle four rows at once, which hides the latency of an addition. Each sum keeps its order.
const blockRows = 4;

/** Adds the rows from `first` to the lower triangle of `covariance` [dim, dim]. */
function accumulateCovariance(
  rows: Float32Array,
  dim: number,
  weights: Float64Array,
  first: number,
  covariance: Float64Array,
): void {
  const [a, b, c, d] = range(blockRows).map((index) => (first + index) * dim);
  for (let i = 0; i < dim; i++) {
    const scaledA = weights[first] * rows[a + i];
    const scaledB = weights[first + 1] * rows[b + i];
    const scaledC = weights[first + 2] * rows[c + i];
    const scaledD = weights[first + 3] * rows[d + i];
    for (let j = 0, cell = i * dim; j <= i; j++, cell++) {
      covariance[cell] =
        covariance[cell] +
        scaledA * rows[a + j] +
        scaledB * rows[b + j] +
        scaledC * rows[c + j] +
        scaledD * rows[d + j];
    }
  }
}

/** Writes the products of `transform` [dim, dim] and the rows from `first` to `products` [blockRows, dim]. */
function transformRows(
  rows: Float32Array,
  dim: number,
  transform: Float32Array,
  first: number,
  products: Float32Array,
): void {
  const [a, b, c, d] = range(blockRows).map((index) => (first + index) * dim);
  for (let i = 0; i < dim; i++) {
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let j = 0; j < dim; j++) {
      const entry = transform[i * dim + j];
      sumA += entry * rows[a + j];
      sumB += entry * rows[b + j];
      sumC += entry * rows[c + j];
      sumD += entry * rows[d + j];
    }
    products[i] = sumA;
    products[dim + i] = sumB;
    products[2 * dim + i] = sumC;
    products[3 * dim + i] = sumD;
  }
}

/** Centers and whitens `vectors` [rowCount, dim] under `weights`, scales each to unit length, and centers again. */
export async function whitenVectors(
  vectors: Float32Array,
  dim: number,
  weights: Float64Array,
  yieldPoint: YieldPoint,
): Promise<Float32Array> {
  const blockCount = Math.ceil(weights.length / blockRows);
  const rows = new Float32Array(blockCount * blockRows * dim);
  const paddedWeights = new Float64Array(blockCount * blockRows);
  rows.set(vectors);
  paddedWeights.set(weights);
  centerRows(rows, dim, weights);
  const covariance = new Float64Array(dim * dim);
  await forEachWithYield(blockCount, yieldPoint, (block) => {
    accumulateCovariance(rows, dim, paddedWeights, block * blockRows, covariance);
  });
  const symmetric = new Matrix(
    range(dim).map((i) => range(dim).map((j) => covariance[Math.max(i, j) * dim + Math.min(i, j)])),
  );
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(symmetric, { assumeSymmetric: true });
  // A tiny vocabulary spans fewer than `dim` directions, and the rest hold only rounding error.
  const minEigenvalue = 1e-9 * Math.max(...realEigenvalues);
  const transform = Float32Array.from(
    realEigenvalues.flatMap((value, i) =>
      eigenvectorMatrix.getColumn(i).map((entry) => (value > minEigenvalue ? entry / Math.sqrt(value) : 0)),
    ),
  );
  const whitened = new Float32Array(blockRows * dim);
  await forEachWithYield(blockCount, yieldPoint, (block) => {
    transformRows(rows, dim, transform, block * blockRows, whitened);
    for (let offset = 0; offset < whitened.length; offset += dim) {
      const norm = Math.sqrt(computeDot(whitened, offset, whitened, offset, dim)) || 1;
      for (let i = offset; i < offset + dim; i++) rows[block * whitened.length + i] = whitened[i] / norm;
    }
  });
  centerRows(rows, dim, weights);
  return rows.subarray(0, vectors.length);
}
