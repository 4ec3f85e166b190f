// Products of 16 rows by 16 rows on one warp's tensor cores, for training and for search.
#pragma once

#include <cstring>

#include "common/portable.h"
#include "cuda/ptx.cuh"

namespace isogloss {

constexpr unsigned fullWarpMask = 0xFFFFFFFF;
constexpr int blockWarps = 8, blockThreads = 32 * blockWarps;

__device__ __forceinline__ int getLaneIndex() { return threadIdx.x % 32; }
__device__ __forceinline__ int getWarpIndex() { return threadIdx.x / 32; }

// Calls visit(index) for 0..count-1, each on one whole warp of the grid.
template <class Visit>
__device__ __forceinline__ void forEachPerWarp(uint32_t count, Visit visit) {
  for (uint32_t i = blockIdx.x * blockWarps + getWarpIndex(); i < count; i += gridDim.x * blockWarps)
    visit(i);
}

// Sums over each aligned run of `width` lanes, in a fixed order.
template <int width = 32>
__device__ __forceinline__ float reduceSum(float value) {
#pragma unroll
  for (int distance = width / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(fullWarpMask, value, distance);
  return value;
}

__device__ __forceinline__ uint32_t packHalf2(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  uint32_t bits;
  memcpy(&bits, &pair, sizeof bits);
  return bits;
}

// A slice is 16 coordinates. Shared memory holds one chunk of 7 slices of a row: all of it, up to dim 112.
constexpr int rowTileSize = 16, sliceDims = 16, chunkSlices = 7, chunkDims = chunkSlices * sliceDims;
// 8 elements of padding avoid shared memory bank conflicts.
template <int sliceCount>
constexpr int stagedPitch = sliceCount* sliceDims + 8;
// Two sets of one row tile per warp.
template <int sliceCount>
constexpr int stagingBytesOfSlices = 2 * blockWarps* rowTileSize* stagedPitch<sliceCount> * sizeof(__half);
// 60 KB, which every GPU from sm_75 on supports.
constexpr int stagingBytes = stagingBytesOfSlices<chunkSlices>;

// The staged columns of the rows. `isSingleChunk` is the fast path, in which a row is exactly one chunk.
template <bool isSingleChunk, int slices = chunkSlices>
struct Chunk {
  static constexpr int sliceCount = slices;
  int index, rowSlices;

  __device__ __forceinline__ int firstSlice() const { return isSingleChunk ? 0 : index * sliceCount; }
  __device__ __forceinline__ bool containsSlice(int slice) const {
    return isSingleChunk || firstSlice() + slice < rowSlices;
  }
};

// A lane holds cells of two rows of a 16 x 16 product, 8 apart, and of two pairs of columns, 8 apart.
using AccumulatorFragment = float[2][4];
__device__ __forceinline__ int getFragmentRow(int cell) { return getLaneIndex() / 4 + cell / 2 * 8; }
__device__ __forceinline__ int getFragmentColumn(int half, int cell) {
  return half * 8 + getLaneIndex() % 4 * 2 + cell % 2;
}

// 16 rows: their chunk in shared memory, and getRow(i), the full row i in global memory.
template <class GetRow, int sliceCount = chunkSlices>
struct RowTile {
  static constexpr int pitch = stagedPitch<sliceCount>;
  __half* staged;
  GetRow getRow;

  template <bool isSingleChunk>
  __device__ __forceinline__ void stageAsync(Chunk<isSingleChunk, sliceCount> chunk) const {
    const int vectorIndex = getLaneIndex() % 16;
    if (vectorIndex >= 2 * sliceCount || !chunk.containsSlice(vectorIndex / 2)) return;
#pragma unroll
    for (int pair = 0; pair < rowTileSize; pair += 2) {
      const int row = pair + getLaneIndex() / 16;
      copyAsync(staged + row * pitch + vectorIndex * 8,
                getRow(row) + chunk.firstSlice() * sliceDims + vectorIndex * 8);
    }
  }

  // Loads the left operand of a product over coordinates or, transposed, the right operand of one over rows.
  template <bool transposed>
  __device__ __forceinline__ void load(uint32_t (&out)[4], int slice) const {
    const int lane = getLaneIndex();
    loadMatrices<transposed>(out, staged + lane % 16 * pitch + slice * sliceDims + lane / 16 * 8);
  }

  // The same as load<false> for a slice that is not staged, but for the order of its coordinates.
  __device__ __forceinline__ void loadUnstaged(uint32_t (&out)[4], int slice) const {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const uint2 packedHalves = reinterpret_cast<const uint2*>(getRow(getFragmentRow(2 * half)) +
                                                                slice * sliceDims)[getLaneIndex() % 4];
      out[half] = packedHalves.x;
      out[half + 2] = packedHalves.y;
    }
  }
};

template <int sliceCount = chunkSlices, class GetRow>
__device__ __forceinline__ RowTile<GetRow, sliceCount> makeRowTile(int set, int index, GetRow getRow) {
  return {reinterpret_cast<__half*>(getSharedMemory()) +
              (set * blockWarps + index) * rowTileSize * stagedPitch<sliceCount>,
          getRow};
}

// cells[i][j] += own row i . other row j, over one slice of each as `load<false>` gives it.
__device__ __forceinline__ void addDots(AccumulatorFragment& cells, const uint32_t (&own)[4],
                                        const uint32_t (&other)[4]) {
  multiplyAdd(cells[0], own, other[0], other[2]);
  multiplyAdd(cells[1], own, other[1], other[3]);
}

// The dot products over every slice outside the chunk.
template <bool isSingleChunk, int sliceCount, class Own, class Other>
__device__ __forceinline__ void addUnstagedDots(AccumulatorFragment& cells,
                                                Chunk<isSingleChunk, sliceCount> chunk, const Own& own,
                                                const Other& other) {
  for (int slice = 0; !isSingleChunk && slice < chunk.rowSlices; slice++) {
    if (slice / sliceCount == chunk.index) continue;
    uint32_t a[4], b[4];
    own.loadUnstaged(a, slice);
    other.loadUnstaged(b, slice);
    addDots(cells, a, b);
  }
}

// A row tile's chunk in registers, for reuse across products.
template <int sliceCount>
struct ChunkFragments {
  uint32_t slices[sliceCount][4];

  template <bool isSingleChunk, class Rows>
  __device__ __forceinline__ void load(Chunk<isSingleChunk, sliceCount> chunk, const Rows& group) {
#pragma unroll
    for (int slice = 0; slice < sliceCount; slice++) {
      if (chunk.containsSlice(slice)) group.template load<false>(slices[slice], slice);
    }
  }
};
using OperandFragments = ChunkFragments<chunkSlices>;

}  // namespace isogloss
