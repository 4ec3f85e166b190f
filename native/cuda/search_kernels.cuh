// Exact nearest neighbors. filterCandidates scores a batch of candidates in half precision on tensor cores,
// and shortlists those that may exceed the query's k-th best score. pruneShortlists raises that threshold
// from the same scores, and refineTopK rescores a shortlist in float32.
#pragma once

#include "cuda/warp.cuh"
#include "search/inverse_norm.h"
#include "search/sort_key.h"

namespace isogloss {

constexpr int filterQueries = 2 * blockWarps * rowTileSize, filterBlockCandidates = blockWarps * rowTileSize;
constexpr int shortlistCapacity = 1024, refineThreads = 128;

struct alignas(8) ShortlistEntry {
  uint32_t candidate;
  float score;  // of the half-precision vectors
};

struct SearchState {
  int dim, halfPitch, k, queryCount;
  const float* rows;           // [candidateCount, dim], shuffled
  const uint32_t* rowIndices;  // [candidateCount], indices into the host's rows
  float* inverseNorms;         // [candidateCount]
  float* queries;              // [queryCount, dim], unit vectors after prepareQueries
  // Unit vectors, padded to whole blocks.
  __half* candidatesFp16;      // [candidateCount, halfPitch]
  __half* queriesFp16;         // [queryCount, halfPitch]
  float* thresholds;           // [queryCount], a lower bound of the k-th best score
  ShortlistEntry* shortlists;  // [queryCount, shortlistCapacity]
  uint32_t* shortlistSizes;    // [queryCount], above shortlistCapacity after an overflow
  uint32_t* overflowed;        // [1], nonzero if a shortlist has overflowed
};

// Rounding two unit vectors to half precision changes their product by under 2^-10. The second term bounds
// the summation error.
__device__ __forceinline__ float getMaxScoreError(int dim) { return 1e-3f + 3e-7f * float(dim); }

constexpr int prepareBlockRows = 64, prepareSharedBytes = prepareBlockRows * sizeof(float);

// A block writes rows `first` to first + prepareBlockRows of `rowsFp16` as unit vectors, and returns their
// inverse norms in shared memory. Zero vectors and the rows from `end` on become NaN, so that none of their
// scores passes a threshold.
__device__ __forceinline__ const float* convertRowsToHalf(const SearchState& state, const float* rows,
                                                          __half* rowsFp16, size_t first, size_t end) {
  float* inverseNorms = reinterpret_cast<float*>(getSharedMemory());
  if (threadIdx.x < prepareBlockRows) {
    const size_t row = first + threadIdx.x;
    inverseNorms[threadIdx.x] = row < end ? computeInverseNorm(rows + row * state.dim, state.dim) : 0;
  }
  __syncthreads();
  for (int i = getWarpIndex(); i < prepareBlockRows; i += blockWarps) {
    const size_t row = first + i;
    const float scale = inverseNorms[i];
    for (int d = getLaneIndex(); d < state.halfPitch; d += 32) {
      const float value = scale == 0 ? NAN : d < state.dim ? rows[row * state.dim + d] * scale : 0;
      rowsFp16[row * state.halfPitch + d] = __float2half_rn(value);
    }
  }
  return inverseNorms;
}

__global__ void __launch_bounds__(blockThreads)
    prepareCandidates(const SearchState state, uint32_t begin, uint32_t end) {
  const size_t first = begin + size_t(blockIdx.x) * prepareBlockRows;
  const float* inverseNorms = convertRowsToHalf(state, state.rows, state.candidatesFp16, first, end);
  if (threadIdx.x < prepareBlockRows && first + threadIdx.x < end)
    state.inverseNorms[first + threadIdx.x] = inverseNorms[threadIdx.x];
}

__global__ void __launch_bounds__(blockThreads) prepareQueries(const SearchState state) {
  const size_t first = size_t(blockIdx.x) * prepareBlockRows, end = state.queryCount;
  const float* inverseNorms = convertRowsToHalf(state, state.queries, state.queriesFp16, first, end);
  // Each thread scales the coordinates that it converted, so no barrier is needed.
  for (int i = getWarpIndex(); i < prepareBlockRows && first + i < end; i += blockWarps) {
    for (int d = getLaneIndex(); d < state.dim; d += 32)
      state.queries[(first + i) * state.dim + d] *= inverseNorms[i];
    if (getLaneIndex() == 0) state.thresholds[first + i] = noThreshold;
  }
}

// Buffers a warp's shortlist entries in shared memory, because appending 32 to global memory has the same
// latency as appending one.
struct ShortlistQueue {
  static constexpr uint32_t capacity = 42;
  struct Entry {
    uint32_t query, candidate;
    float score;
  };

  uint32_t count;
  Entry entries[capacity];

  __device__ __forceinline__ void add(const SearchState& state, Entry entry) {
    const uint32_t index = atomicAdd(&count, 1u);
    if (index < capacity) {
      entries[index] = entry;
    } else {
      appendToShortlist(state, entry);
    }
  }

  // All lanes of the warp must call this.
  __device__ __forceinline__ void flushIfAtLeast(const SearchState& state, uint32_t minCount) {
    __syncwarp();
    const uint32_t storedCount = minValue(count, capacity);
    __syncwarp();
    if (storedCount < minCount) return;
    for (uint32_t i = getLaneIndex(); i < storedCount; i += 32) appendToShortlist(state, entries[i]);
    if (getLaneIndex() == 0) count = 0;
    __syncwarp();
  }

  __device__ __forceinline__ static void appendToShortlist(const SearchState& state, Entry entry) {
    const uint32_t slot = atomicAdd(state.shortlistSizes + entry.query, 1u);
    if (slot < shortlistCapacity) {
      state.shortlists[size_t(entry.query) * shortlistCapacity + slot] = {entry.candidate, entry.score};
    } else {
      *state.overflowed = 1;
    }
  }
};

constexpr int filterSharedBytes = stagingBytes + blockWarps * sizeof(ShortlistQueue);
static_assert(filterSharedBytes <= 64 << 10, "sm_75 has 64 KB of shared memory");

// Block (x, y) takes 256 queries and every gridDim.y-th run of 128 candidates from `begin` up to `end`, which
// is a multiple of 128 or the number of candidates.
template <bool isSingleChunk>
__global__ void __launch_bounds__(blockThreads, isSingleChunk ? 2 : 1)
    filterCandidates(const SearchState state, uint32_t begin, uint32_t end) {
  const Chunk<isSingleChunk> chunk{0, state.halfPitch / sliceDims};
  const int warp = getWarpIndex();
  const auto getRowTile = [&](int set, int index, const __half* rows, size_t first) {
    return makeRowTile(set, index,
                       [rows, first, pitch = state.halfPitch](int i) { return rows + (first + i) * pitch; });
  };
  const auto getFirstQuery = [&](int set) {
    return int(blockIdx.x) * filterQueries + (set * blockWarps + warp) * rowTileSize;
  };
  const auto getQueryTile = [&](int set) {
    return getRowTile(set, warp, state.queriesFp16, getFirstQuery(set));
  };

  const float margin = getMaxScoreError(state.dim);
  ShortlistQueue& queue = reinterpret_cast<ShortlistQueue*>(getSharedMemory() + stagingBytes)[warp];
  if (getLaneIndex() == 0) queue.count = 0;
  OperandFragments queries[2];
  float minScores[2][2];
  getQueryTile(0).stageAsync(chunk);
  getQueryTile(1).stageAsync(chunk);
  waitForCopies();
  __syncwarp();
#pragma unroll
  for (int set = 0; set < 2; set++) {
    queries[set].load(chunk, getQueryTile(set));
#pragma unroll
    for (int row = 0; row < 2; row++) {
      const int query = getFirstQuery(set) + getFragmentRow(2 * row);
      minScores[set][row] = query < state.queryCount ? state.thresholds[query] - margin : -noThreshold;
    }
  }
  __syncwarp();

  // Double buffering: one run of candidates is copied while the previous one is scored.
  const uint32_t gridStride = gridDim.y * filterBlockCandidates;
  const auto stageCandidates = [&](int set, uint32_t first) {
    if (first < end)
      getRowTile(set, warp, state.candidatesFp16, first + warp * rowTileSize).stageAsync(chunk);
  };
  stageCandidates(0, begin + blockIdx.y * filterBlockCandidates);
  for (uint32_t run = begin + blockIdx.y * filterBlockCandidates, bufferIndex = 0; run < end;
       run += gridStride, bufferIndex ^= 1) {
    waitForCopies();
    __syncthreads();
    stageCandidates(bufferIndex ^ 1, run + gridStride);
#pragma unroll 1
    for (int group = 0; group < blockWarps; group++) {
      const uint32_t first = run + group * rowTileSize;
      const auto candidates = getRowTile(bufferIndex, group, state.candidatesFp16, first);
      AccumulatorFragment scores[2] = {};
#pragma unroll
      for (int slice = 0; slice < chunkSlices; slice++) {
        if (!chunk.containsSlice(slice)) continue;
        uint32_t fragment[4];
        candidates.template load<false>(fragment, slice);
        addDots(scores[0], queries[0].slices[slice], fragment);
        addDots(scores[1], queries[1].slices[slice], fragment);
      }
      uint32_t passMask = 0;
#pragma unroll
      for (int set = 0; set < 2; set++) {
        addUnstagedDots(scores[set], chunk, getQueryTile(set), candidates);
#pragma unroll
        for (int i = 0; i < 8; i++) {
          if (scores[set][i / 4][i % 4] >= minScores[set][i % 4 / 2]) passMask |= 1 << (8 * set + i);
        }
      }
      if (!__any_sync(fullWarpMask, passMask)) continue;
      for (; passMask; passMask &= passMask - 1) {
        const int i = __ffs(passMask) - 1, set = i / 8, half = i / 4 % 2, cell = i % 4;
        // Selects, because a dynamic index would move `scores` from registers to local memory.
        float score = 0;
#pragma unroll
        for (int j = 0; j < 16; j++) score = j == i ? scores[j / 8][j / 4 % 2][j % 4] : score;
        queue.add(state, {uint32_t(getFirstQuery(set) + getFragmentRow(cell)),
                          first + getFragmentColumn(half, cell), score});
      }
      queue.flushIfAtLeast(state, 24);
    }
  }
  queue.flushIfAtLeast(state, 1);
}

constexpr int pruneSharedBytes = blockWarps * sizeof(uint32_t);

// One warp per query raises its threshold, and drops the entries that cannot reach it. If k half-precision
// scores are at least `low`, the k-th best exact score is at least `low` minus the maximum error.
__global__ void __launch_bounds__(blockThreads) pruneShortlists(const SearchState state) {
  constexpr int laneCapacity = shortlistCapacity / 32, bisectionCount = 12;
  const int query = blockIdx.x * blockWarps + getWarpIndex(), lane = getLaneIndex();
  if (query >= state.queryCount) return;
  const int count = int(state.shortlistSizes[query]);
  if (count < state.k) return;
  if (count > shortlistCapacity) {
    if (lane == 0) state.thresholds[query] = -noThreshold;
    return;
  }
  ShortlistEntry* shortlist = state.shortlists + size_t(query) * shortlistCapacity;
  ShortlistEntry entries[laneCapacity];
#pragma unroll
  for (int i = 0; i < laneCapacity; i++) {
    entries[i] = {0, -INFINITY};
    if (32 * i + lane < count) entries[i] = shortlist[32 * i + lane];
  }
  uint32_t& keptCount = reinterpret_cast<uint32_t*>(getSharedMemory())[getWarpIndex()];
  if (lane == 0) keptCount = 0;

  const float margin = getMaxScoreError(state.dim);
  float low = state.thresholds[query] + margin, high = 1;
  for (int step = 0; step < bisectionCount; step++) {
    const float middle = (low + high) / 2;
    float passCount = 0;
#pragma unroll
    for (int i = 0; i < laneCapacity; i++) passCount += entries[i].score >= middle ? 1.f : 0.f;
    if (reduceSum(passCount) >= float(state.k)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  const float threshold = low - margin;
  __syncwarp();
#pragma unroll
  for (int i = 0; i < laneCapacity; i++) {
    if (entries[i].score >= threshold - margin) shortlist[atomicAdd(&keptCount, 1u)] = entries[i];
  }
  __syncwarp();
  if (lane == 0) {
    state.shortlistSizes[query] = keptCount;
    state.thresholds[query] = threshold;
  }
}

// Sums in coordinate order. Each lane reads a different row, so vectorized loads matter.
__device__ __forceinline__ float computeExactDot(const float* a, const float* b, int dim) {
  float sum = 0;
  if (dim % 4 != 0) {
    for (int d = 0; d < dim; d++) sum = fmaf(a[d], b[d], sum);
    return sum;
  }
#pragma unroll 5
  for (int i = 0; i < dim / 4; i++) {
    const float4 x = reinterpret_cast<const float4*>(a)[i], y = reinterpret_cast<const float4*>(b)[i];
    sum = fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, sum))));
  }
  return sum;
}

// Above the key of every score. It replaces the first key of a query whose shortlist has overflowed.
constexpr uint64_t overflowSortKey = ~uint64_t(0);
constexpr int refineSharedBytes = shortlistCapacity * sizeof(uint64_t);

// One block per query merges its shortlist with its best keys so far. `oldTopK` and `newTopK` are
// [queryCount, k]. If `oldTopK` is null, `newTopK` must hold paddingSortKey. A key's new index is the number
// of higher keys, so the shortlist's order does not matter.
__global__ void __launch_bounds__(refineThreads)
    refineTopK(const SearchState state, const uint64_t* oldTopK, uint64_t* newTopK) {
  const size_t query = blockIdx.x;
  const uint32_t size = state.shortlistSizes[query];
  const int count = *state.overflowed || size > shortlistCapacity ? 0 : int(size);
  uint64_t* shortlistKeys = reinterpret_cast<uint64_t*>(getSharedMemory());
  for (int i = threadIdx.x; i < count; i += refineThreads) {
    const size_t candidate = state.shortlists[query * shortlistCapacity + i].candidate;
    const float sum =
        computeExactDot(state.rows + candidate * state.dim, state.queries + query * state.dim, state.dim);
    shortlistKeys[i] = packSortKey(sum * state.inverseNorms[candidate], state.rowIndices[candidate]);
  }
  __syncthreads();
  if (threadIdx.x == 0) state.shortlistSizes[query] = 0;
  if (size > shortlistCapacity) {
    if (threadIdx.x == 0) newTopK[query * state.k] = overflowSortKey;
    return;
  }

  const int storedCount = oldTopK ? state.k : 0;
  const uint64_t* oldKeys = oldTopK + query * storedCount;
  for (int i = threadIdx.x; i < storedCount + count; i += refineThreads) {
    const uint64_t sortKey = i < storedCount ? oldKeys[i] : shortlistKeys[i - storedCount];
    int index = i < storedCount ? i : 0;
    for (int upperBound = i < storedCount ? i : storedCount; index < upperBound;) {
      const int middle = (index + upperBound) / 2;
      if (oldKeys[middle] > sortKey) {
        index = middle + 1;
      } else {
        upperBound = middle;
      }
    }
    for (int j = 0; j < count; j++) index += shortlistKeys[j] > sortKey;
    if (index < state.k) newTopK[query * state.k + index] = sortKey;
    if (index == state.k - 1 && sortKey != paddingSortKey) state.thresholds[query] = unpackScore(sortKey);
  }
}

}  // namespace isogloss
