// Builds the index of step_view.cuh, with the kernels in this order. blockIdx.y selects a step of the group.
//
// Atomic counters assign every position, so the index differs between runs. The sums over it are integers, so
// the weights do not.
#pragma once

#include "cuda/block_scan.cuh"
#include "cuda/model.cuh"

namespace isogloss {

// One block, with one thread per step.
__global__ void beginSteps(const __grid_constant__ PerStep<StepState> states, int stepCount, StepState* out) {
  if (int(threadIdx.x) < stepCount) out[threadIdx.x] = states.values[threadIdx.x];
}

// The occurrence of this thread. A block has only centers or only outputs.
struct Occurrence {
  __device__ __forceinline__ Occurrence(const DeviceModelView& model, const StepView& view)
      : index(blockIdx.x * blockThreads + threadIdx.x),
        isCenter(index < model.occurrences.firstNegative),
        isNegative(!isCenter && index < model.occurrences.firstSlot),
        list(isCenter ? view.centers : view.outputs) {
    const Shape& shape = model.shape;
    const int tileCount = view.state->step.tileCount;
    if (isCenter) {
      if (index < tileCount * tileCenters) source = view.batch.getCenter(shape, index);
    } else if (isNegative) {
      const int negative = index - model.occurrences.firstNegative;
      if (negative < tileCount * shape.tileNegatives()) source = view.negatives + negative;
    } else {
      const int slot = index - model.occurrences.firstSlot;
      if (slot < tileCount * tileSegments * shape.span()) source = view.batch.words + slot;
    }
  }

  __device__ __forceinline__ int32_t getWord() const { return source ? *source : noWord; }

  const int index;
  const bool isCenter, isNegative;
  const ActiveWordList list;
  const int32_t* source = nullptr;  // null beyond the step's tiles
};

// Samples the negatives, and counts each word's gradients. One thread per occurrence.
__global__ void countOccurrences(const DeviceModelView model,
                                 const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  const Occurrence occurrence(model, view);
  const Shape& shape = model.shape;
  if (!occurrence.source) return;
  int32_t word;
  unsigned long long gradientCount = 1, errorBound = 1;
  if (occurrence.isNegative) {
    const int negative = occurrence.index - model.occurrences.firstNegative;
    word = view.negatives[negative] = model.sampler(view.state->step, negative);
    errorBound = ceilDiv(tileCenters * shape.neg, shape.tileNegatives());
  } else {
    word = occurrence.getWord();
    if (word == noWord) return;
  }
  if (occurrence.isCenter) {
    gradientCount = shape.tileNegatives() / roundNegatives;
    errorBound = 1 + shape.neg;
  }
  view.ranks[occurrence.index] =
      uint32_t(atomicAdd(&occurrence.list.tallies[word].counts, gradientCount << 32 | errorBound) >> 32);
}

// Each word's occurrence of rank 0 lists the word and allocates its gradient rows. One thread per occurrence.
__global__ void listActiveWords(const DeviceModelView model,
                                const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  const Occurrence occurrence(model, view);
  const ActiveWordList& list = occurrence.list;
  const int32_t word = occurrence.getWord();
  const bool isFirst = word != noWord && view.ranks[occurrence.index] == 0;
  const unsigned long long counts = isFirst ? list.tallies[word].counts : 0;
  const uint32_t partialRowCount = counts >> 32 <= maxPartialRows ? uint32_t(counts >> 32) : 0;
  const uint32_t activeIndex = allocateRange(list.count, isFirst);
  uint32_t firstRow = allocateRange(&view.state->partialRowCount, partialRowCount);
  if (!isFirst) return;
  if (partialRowCount == 0) firstRow = atomicAdd(&view.state->accumulatorCount, 1u);
  list.words[activeIndex] = {word, uint32_t(counts), firstRow, partialRowCount};
  list.absErrorSums[activeIndex] = 0;
  list.tallies[word] = {0, activeIndex};
}

// One thread per occurrence.
__global__ void assignGradientTargets(const DeviceModelView model,
                                      const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  const Occurrence occurrence(model, view);
  if (!occurrence.source) return;
  GradientTarget target{};
  if (const int32_t word = occurrence.getWord(); word != noWord) {
    const uint32_t activeIndex = occurrence.list.tallies[word].activeIndex;
    const ActiveWord active = occurrence.list.words[activeIndex];
    const bool isAccumulator = active.partialRowCount == 0;
    target = {activeIndex, active.errorBound,
              active.firstRow + (isAccumulator ? 0 : view.ranks[occurrence.index]), isAccumulator};
  }
  view.targets[occurrence.index] = target;
}

// Calls visit(index, index < count) on every thread of a block, for indices that cover 0..count-1.
template <class Visit>
__device__ __forceinline__ void forEachPerThread(uint32_t count, Visit visit) {
  for (uint32_t first = blockIdx.x * blockThreads; first < count; first += gridDim.x * blockThreads)
    visit(first + threadIdx.x, first + threadIdx.x < count);
}

// Lists each center word's entries after the first, which is the word's own row. One thread per word.
__global__ void listRowUses(const DeviceModelView model, const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  forEachPerThread(*view.centers.count, [&](uint32_t activeIndex, bool isValid) {
    uint32_t entryBegin = 0, entryEnd = 0;
    if (isValid) {
      const int32_t word = view.centers.words[activeIndex].word;
      entryBegin = model.rowOffsets[word] + 1;
      entryEnd = model.rowOffsets[word + 1];
    }
    RowUse* use = view.uses + allocateRange(&view.state->useCount, entryEnd - entryBegin);
    for (uint32_t i = entryBegin; i < entryEnd; i++) {
      const RowEntry entry = model.entries[i];
      *use++ = {entry.row, activeIndex, entry.otherUseFraction,
                atomicAdd(&view.rowTallies[entry.row].useCount, 1u)};
    }
  });
}

// Each row's use of rank 0 allocates its range of groupedUses. One thread per use.
__global__ void allocateRowRanges(const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  forEachPerThread(view.state->useCount, [&](uint32_t index, bool isValid) {
    RowTally* tally =
        isValid && view.uses[index].rank == 0 ? view.rowTallies + view.uses[index].row : nullptr;
    const uint32_t firstUse = allocateRange(&view.state->groupedUseCount, tally ? tally->useCount : 0);
    if (tally) *tally = {0, firstUse};
  });
}

// One thread per use.
__global__ void groupRowUses(const __grid_constant__ PerStep<StepView> views) {
  const StepView& view = views.values[blockIdx.y];
  forEachPerThread(view.state->useCount, [&](uint32_t index, bool isValid) {
    if (!isValid) return;
    const RowUse use = view.uses[index];
    view.groupedUses[view.rowTallies[use.row].firstUse + use.rank] = use;
  });
}

}  // namespace isogloss
