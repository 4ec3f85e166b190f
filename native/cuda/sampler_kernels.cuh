// Runs training/segments.h on a text in GPU memory.
#pragma once

#include "cuda/block_scan.cuh"
#include "cuda/step_view.cuh"
#include "training/segments.h"

namespace isogloss {

struct DeviceText {
  const TypeId* tokens;
  uint64_t tokenCount;

  ISOGLOSS_HOST_DEVICE uint64_t size() const { return tokenCount; }

  template <class Visit>
  ISOGLOSS_HOST_DEVICE void scan(uint64_t begin, uint64_t end, Visit visit) const {
    while (begin < end && visit(tokens[begin], begin)) begin++;
  }
};

struct SamplerView {
  DeviceText text;
  Shape shape;
  const int32_t* wordByType;
  const uint32_t* keepThresholds;
  uint64_t maskWordCount;
  uint64_t *keepMask, *spanStarts;
  uint64_t* keptCounts;  // [blockCount + 1], of each block of blockThreads mask words, and then before it
};

// One thread per mask word.
__global__ void subsampleText(const SamplerView view, uint64_t key) {
  const uint64_t maskIndex = uint64_t(blockIdx.x) * blockThreads + threadIdx.x;
  uint64_t mask = 0;
  if (maskIndex < view.maskWordCount)
    mask = view.keepMask[maskIndex] = computeKeepMask(view.text, view.keepThresholds, key, maskIndex);
  const auto scan = scanBlock(BitRankSelect(mask).count());
  if (threadIdx.x == 0) view.keptCounts[blockIdx.x] = scan.total;
}

// Replaces counts[0..count-1] with their exclusive prefix sums, and stores their total in counts[count]. One
// block.
__global__ void computePrefixSums(uint64_t* counts, uint64_t count) {
  uint64_t sum = 0;
  for (uint64_t index = threadIdx.x; index - threadIdx.x <= count; index += blockThreads) {
    const auto scan = scanBlock(index < count ? counts[index] : 0);
    if (index <= count) counts[index] = sum + scan.before;
    sum += scan.total;
  }
}

// One thread per mask word.
__global__ void findSpanStarts(const SamplerView view, uint64_t segmentCount) {
  const uint64_t maskIndex = uint64_t(blockIdx.x) * blockThreads + threadIdx.x;
  const bool isValid = maskIndex < view.maskWordCount;
  const BitRankSelect kept(isValid ? view.keepMask[maskIndex] : 0);
  const uint64_t keptBefore = view.keptCounts[blockIdx.x] + scanBlock(kept.count()).before;
  if (isValid) writeSpanStarts(kept, maskIndex, keptBefore, view.shape.window, segmentCount, view.spanStarts);
}

struct BatchRequest {
  uint64_t firstSegment;  // in the epoch's order
  Batch batch;
};

// Each thread's accesses are scattered, so small blocks spread a small step over more SMs.
constexpr int gatherThreads = 32;

// One thread per segment. blockIdx.y selects the request.
__global__ void gatherSegments(const SamplerView view, const Permutation order, uint64_t segmentCount,
                               int segmentsPerStep, const __grid_constant__ PerStep<BatchRequest> requests) {
  const BatchRequest& request = requests.values[blockIdx.y];
  const int index = blockIdx.x * gatherThreads + threadIdx.x;
  if (index >= segmentsPerStep) return;
  const SegmentWriter writer(view.shape, request.batch, index);
  if (request.firstSegment + index >= segmentCount) return;
  writer.gather(view.text, {view.wordByType, view.keepMask, view.spanStarts},
                order[request.firstSegment + index]);
}

}  // namespace isogloss
