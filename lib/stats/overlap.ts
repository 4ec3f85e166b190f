import type { YieldPoint } from '../common/event-loop';

/** `k` neighbors for each target, best first, padded with -1. */
export interface NeighborLists {
  k: number;
  ids: Int32Array;
}

export interface AnalysisContext {
  /** Every id in the lists is below this. */
  idCount: number;
  yieldPoint: YieldPoint;
}

/**
 * For each cut-off in `ks` (ascending) and each target, the fraction of neighbors that two lists have in
 * common. It is out of the shorter list where fewer than the cut-off exist, and NaN where none does.
 * Every id is below `idCount`.
 */
export function computeOverlaps(
  a: NeighborLists,
  b: NeighborLists,
  ks: readonly number[],
  idCount: number,
): Float64Array[] {
  const targetCount = a.ids.length / a.k;
  const results = ks.map(() => new Float64Array(targetCount));
  const maxK = Math.min(ks[ks.length - 1], Math.max(a.k, b.k));
  const bandOfRank = Int32Array.from({ length: maxK }, (_, rank) => ks.findIndex((k) => rank < k));
  const depthA = Math.min(maxK, a.k);
  const depthB = Math.min(maxK, b.k);
  const { ids: idsA } = a;
  const { ids: idsB } = b;
  const bandCount = ks.length;
  // An id's band in `b`, plus an offset that falls with each target, so that stale entries need no clearing.
  const bandInB = new Int32Array(idCount);
  // The last band collects the misses, which saves a branch that could not be predicted.
  const matchCounts = new Int32Array(bandCount + 1);

  for (let target = 0; target < targetCount; target++) {
    const startA = target * a.k;
    const startB = target * b.k;
    const offset = -(target + 1) * bandCount;
    let lengthA = 0;
    let lengthB = 0;
    for (; lengthB < depthB && idsB[startB + lengthB] >= 0; lengthB++) {
      bandInB[idsB[startB + lengthB]] = offset + bandOfRank[lengthB];
    }
    for (; lengthA < depthA && idsA[startA + lengthA] >= 0; lengthA++) {
      matchCounts[Math.max(bandOfRank[lengthA], Math.min(bandCount, bandInB[idsA[startA + lengthA]] - offset))]++;
    }
    for (let band = 0, shared = 0; band < bandCount; band++) {
      shared += matchCounts[band];
      matchCounts[band] = 0;
      results[band][target] = shared / Math.min(ks[band], lengthA, lengthB);
    }
  }
  return results;
}

/**
 * Writes one target's overlaps between every two of up to 31 lists, with a zero diagonal. It is far faster
 * than `computeOverlaps` on each pair. `listMaskById` has an element for every id, and is all zero before and after.
 */
export function fillOverlapMatrix(
  lists: readonly NeighborLists[],
  target: number,
  listMaskById: Int32Array,
  matrix: Float64Array,
): void {
  const size = lists.length;
  const lengths = new Array<number>(size);
  matrix.fill(0);
  for (let i = 0; i < size; i++) {
    const { k, ids } = lists[i];
    let length = 0;
    for (; length < k && ids[target * k + length] >= 0; length++) {
      const id = ids[target * k + length];
      for (let remainingBits = listMaskById[id]; remainingBits > 0; remainingBits &= remainingBits - 1) {
        matrix[i * size + 31 - Math.clz32(remainingBits & -remainingBits)]++;
      }
      listMaskById[id] |= 1 << i;
    }
    lengths[i] = length;
    for (let j = 0; j < i; j++) {
      const overlap = matrix[i * size + j] / Math.min(length, lengths[j]);
      matrix[i * size + j] = overlap;
      matrix[j * size + i] = overlap;
    }
  }
  for (let i = 0; i < size; i++) {
    const { k, ids } = lists[i];
    for (let index = target * k; index < target * k + lengths[i]; index++) listMaskById[ids[index]] = 0;
  }
}
