// Prefix sums over a block of blockThreads threads. Every thread of the block must make each call.
#pragma once

#include "cuda/warp.cuh"

namespace isogloss {

constexpr int blockScanSharedBytes = blockWarps * sizeof(uint64_t);

// The sum over this lane and the lower lanes.
template <class T>
__device__ __forceinline__ T scanWarp(T value) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const T lower = __shfl_up_sync(fullWarpMask, value, distance);
    if (getLaneIndex() >= distance) value += lower;
  }
  return value;
}

template <class T>
struct BlockScan {
  T before, total;
};

// Sums `value` over the lower threads of the block, and over all of them.
template <class T>
__device__ __forceinline__ BlockScan<T> scanBlock(T value) {
  T* sumsByWarp = reinterpret_cast<T*>(getSharedMemory());
  const T warpSum = scanWarp(value);
  if (getLaneIndex() == 31) sumsByWarp[getWarpIndex()] = warpSum;
  __syncthreads();
  BlockScan<T> scan{warpSum - value, 0};
  for (int warp = 0; warp < blockWarps; warp++) {
    scan.total += sumsByWarp[warp];
    if (warp < getWarpIndex()) scan.before += sumsByWarp[warp];
  }
  __syncthreads();
  return scan;
}

// Returns the first of `size` consecutive indices from `counter`, which is the same for the whole block.
// Atomic additions to one address are serialized, so the block makes only one.
__device__ __forceinline__ uint32_t allocateRange(uint32_t* counter, uint32_t size) {
  const BlockScan<uint32_t> scan = scanBlock(size);
  // Not a word of scanBlock(), so its barriers separate this call's reads from the next call's write.
  uint32_t* blockBegin = reinterpret_cast<uint32_t*>(getSharedMemory()) + blockWarps;
  if (threadIdx.x == 0) *blockBegin = scan.total > 0 ? atomicAdd(counter, scan.total) : 0;
  __syncthreads();
  return *blockBegin + scan.before;
}

}  // namespace isogloss
