// The third phase of a step. Each row has one owner, which updates it with plain loads and stores.
#pragma once

#include "cuda/row_kernels.cuh"

namespace isogloss {

// The number of resident blocks per SM.
constexpr int updateBlocksPerSm = 4;

// `width` lanes share a row. Lane i of them holds quads i, i + width..., at most `quadsPerLane`.
template <int laneCount, int quadCount>
struct RowLanes {
  static constexpr int width = laneCount, quadsPerLane = quadCount, maxQuads = width * quadsPerLane;
  static constexpr int wordsPerBlock = blockThreads / width;

  __device__ __forceinline__ static int getIndex() { return threadIdx.x % width; }

  // Calls visit(slot, quad) for each quad of this lane that is below `end`.
  template <class Visit>
  __device__ __forceinline__ static void forEachQuad(int end, Visit visit) {
#pragma unroll
    for (int slot = 0; slot < quadsPerLane; slot++) {
      if (width * slot + getIndex() < end) visit(slot, width * slot + getIndex());
    }
  }
};

// Two words per warp double the loads in flight, and halve the cost of computing their scales.
using NarrowRowLanes = RowLanes<16, 2>;
using WideRowLanes = RowLanes<32, maxDim / 128>;

// An active word of these lanes. Past the end of the list, it has no quads and the lanes only join shuffles.
struct WordTask {
  uint32_t activeIndex;
  ActiveWord active;
  int quadCount;
};

// Calls visit(task) for each active word, and loads the next word in advance.
template <class Lanes, class Visit>
__device__ __forceinline__ void forEachWordTask(const DeviceModelView& model, const ActiveWordList& list,
                                                Visit visit) {
  const uint32_t count = *list.count, gridStride = gridDim.x * Lanes::wordsPerBlock;
  const uint32_t indexInWarp = getLaneIndex() / Lanes::width;
  const auto loadWord = [&](uint32_t index) {
    return index < count ? list.words[index] : ActiveWord{0, 1, 0, 0};
  };
  uint32_t index = blockIdx.x * Lanes::wordsPerBlock + threadIdx.x / Lanes::width;
  for (ActiveWord active = loadWord(index), next; index - indexInWarp < count;
       index += gridStride, active = next) {
    next = loadWord(index + gridStride);
    visit(WordTask{index, active, index < count ? model.getQuadCount() : 0});
  }
}

// A word's summed gradient in registers. The constructor resets the word's accumulator, if it has one.
template <class Lanes>
struct SummedGradient {
  __device__ __forceinline__ SummedGradient(const DeviceModelView& model, const ActiveWordList& list,
                                            const WordTask& task, MaxAbs other)
      : unit(model.computeGradientUnit(task.active.errorBound, other)) {
    const ActiveWord& active = task.active;
    const unsigned long long absErrorSum = task.quadCount ? list.absErrorSums[task.activeIndex] : 0;
    FixedQuad sums[Lanes::quadsPerLane] = {};
    if (active.partialRowCount == 0) {
      FixedQuad* row = reinterpret_cast<FixedQuad*>(model.getAccumulator(active.firstRow));
      Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) { sums[slot] = row[quad]; });
      Lanes::forEachQuad(task.quadCount, [&](int, int quad) { row[quad] = {0, 0}; });
    }
    constexpr int rowsInFlight = 8 / Lanes::quadsPerLane;
    for (uint32_t first = 0; first < active.partialRowCount; first += rowsInFlight) {
      HalfQuad partials[rowsInFlight][Lanes::quadsPerLane];
      const auto forEachPartial = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < rowsInFlight; i++) {
          if (first + i >= active.partialRowCount) break;
          Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) { visit(i, slot, quad); });
        }
      };
      forEachPartial([&](int i, int slot, int quad) {
        partials[i][slot] = model.getPartialRow(active.firstRow + first + i)[quad];
      });
      forEachPartial([&](int i, int slot, int) {
        addScaled(sums[slot], unpackQuad(partials[i][slot]), halfGradientUnit, halfGradientUnit);
      });
    }

    float squares = 0;
#pragma unroll
    for (int slot = 0; slot < Lanes::quadsPerLane; slot++) {
      const float4 value = values[slot] = fromFixed(sums[slot]);
      const bool hasBias = slot + Lanes::getIndex() == 0;
      squares +=
          (hasBias ? 0 : value.x * value.x) + value.y * value.y + value.z * value.z + value.w * value.w;
    }
    const float bias = __shfl_sync(fullWarpMask, values[0].x, getLaneIndex() - Lanes::getIndex());
    stats = GradientStats{float(absErrorSum) / absErrorScale, unit.bias * bias,
                          unit.nonBias * sqrtf(reduceSum<Lanes::width>(squares))};
  }

  StepScale unit;  // the gradient that a value of 1 represents
  float4 values[Lanes::quadsPerLane];
  GradientStats stats;
};

// The factors that turn gradient values of `unit` into an update, times `factor`.
__device__ __forceinline__ StepScale combineScales(StepScale stepScale, StepScale unit, float factor) {
  return {factor * stepScale.bias * unit.bias, factor * stepScale.nonBias * unit.nonBias};
}

template <class Lanes>
__device__ __forceinline__ void updateOutputRows(const DeviceModelView& model, const StepView& view) {
  const Step step = view.state->step;
  const MaxAbs centers = model.scalars->centers;
  const Curvature curvature = model.scalars->stats.centers;
  HalfWriter halfWriter(model.scalars->outputs);
  forEachWordTask<Lanes>(model, view.outputs, [&](const WordTask& task) {
    const int32_t word = task.active.word;
    float4 *row = model.getOutputQuads(word), before[Lanes::quadsPerLane] = {};
    Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) { before[slot] = row[quad]; });
    const SamplingProbabilities probabilities = model.probabilities[word];
    const SummedGradient<Lanes> gradient(model, view.outputs, task, centers);
    const StepScale scale = combineScales(
        computeOutputScale(model.shape, step, curvature, gradient.stats, probabilities), gradient.unit, 1);
    Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) {
      const float4 old = before[slot], delta = gradient.values[slot];
      const float4 after{old.x + (quad == 0 ? scale.bias : scale.nonBias) * delta.x,
                         old.y + scale.nonBias * delta.y, old.z + scale.nonBias * delta.z,
                         old.w + scale.nonBias * delta.w};
      row[quad] = after;
      halfWriter.store(model.getOutputRow(word), quad, after);
    });
  });
}

// Updates each center word's first input row, which no other word has first, and stores its gradient for
// updateSharedRows.
template <class Lanes>
__device__ __forceinline__ void updateOwnRows(const DeviceModelView& model, const StepView& view) {
  const Step step = view.state->step;
  const MaxAbs outputs = model.scalars->outputsInTiles;
  const Curvature curvature = model.scalars->stats.outputs;
  forEachWordTask<Lanes>(model, view.centers, [&](const WordTask& task) {
    const uint32_t entryBegin = model.rowOffsets[task.active.word];
    const bool hasSharedRows = model.rowOffsets[task.active.word + 1] > entryBegin + 1;
    const RowEntry entry = model.entries[entryBegin];
    const SummedGradient<Lanes> gradient(model, view.centers, task, outputs);
    FixedQuad *row = model.getInputRow(entry.row), weights[Lanes::quadsPerLane] = {};
    Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) { weights[slot] = row[quad]; });
    const StepScale scale =
        combineScales(computeInputScale(model.shape, step, curvature, gradient.stats, entry.otherUseFraction),
                      gradient.unit, inputScale);
    Lanes::forEachQuad(task.quadCount, [&](int slot, int quad) {
      addScaled(weights[slot], gradient.values[slot], quad == 0 ? scale.bias : scale.nonBias, scale.nonBias);
      row[quad] = weights[slot];
      if (!hasSharedRows) return;
      model.getCenterGradient(task.activeIndex)[quad] = packQuad(gradient.values[slot], 1 / halfGradientUnit);
      if (quad == 0) model.centerSummaries[task.activeIndex] = {gradient.stats, task.active.errorBound};
    });
  });
}

// blockIdx.y selects the center words or the output words.
template <class Lanes>
__global__ void __launch_bounds__(blockThreads, Lanes::quadsPerLane == 2 ? updateBlocksPerSm : 2)
    updateWordRows(const DeviceModelView model, const StepView view) {
  if (blockIdx.y == 0) {
    updateOwnRows<Lanes>(model, view);
  } else {
    updateOutputRows<Lanes>(model, view);
  }
}

// A warp takes 32 consecutive grouped uses, and sums each row's in registers. Only a row whose uses span
// several warps needs atomic additions.
__global__ void __launch_bounds__(blockThreads, updateBlocksPerSm)
    updateSharedRows(const DeviceModelView model, const StepView view) {
  constexpr int usesInFlight = 4;
  constexpr uint32_t noRow = UINT32_MAX;
  const int lane = getLaneIndex();
  const uint32_t useCount = view.state->useCount;
  forEachPerWarp(ceilDiv(useCount, 32), [&](uint32_t warp) {
    const uint32_t begin = 32 * warp;
    const int count = int(minValue(32u, useCount - begin));
    const RowUse use = view.groupedUses[begin + minValue(lane, count - 1)];
    const uint32_t rowAfter = begin + lane + 1 < useCount ? view.groupedUses[begin + lane + 1].row : noRow;
    const CenterSummary center = model.centerSummaries[use.activeIndex];
    const StepScale scale =
        combineScales(computeInputScale(model.shape, view.state->step, model.scalars->stats.outputs,
                                        center.stats, use.otherUseFraction),
                      model.computeGradientUnit(center.errorBound, model.scalars->outputsInTiles),
                      inputScale * halfGradientUnit);
    // Bit i is set if use i is this warp's last of a row, and if this warp also has all of the row's uses.
    const bool endsRow = lane < count && use.row != rowAfter;
    const uint32_t lastMask = __ballot_sync(fullWarpMask, endsRow || lane == 31);
    const uint32_t ownerMask = __ballot_sync(fullWarpMask, endsRow && use.rank <= uint32_t(lane));

    for (int quad = lane; quad - lane < model.getQuadCount(); quad += 32) {
      const bool inRow = quad < model.getQuadCount();
      FixedQuad sum{};
      for (int first = 0; first < count; first += usesInFlight) {
        HalfQuad gradients[usesInFlight] = {};
        FixedQuad *targets[usesInFlight], before[usesInFlight] = {};
#pragma unroll
        for (int i = 0; i < usesInFlight; i++) {
          const uint32_t activeIndex = __shfl_sync(fullWarpMask, use.activeIndex, first + i);
          targets[i] = model.getInputRow(__shfl_sync(fullWarpMask, use.row, first + i)) + quad;
          if (inRow && first + i < count) gradients[i] = model.getCenterGradient(activeIndex)[quad];
          if (inRow && ownerMask >> (first + i) & 1) before[i] = *targets[i];
        }
#pragma unroll
        for (int i = 0; i < usesInFlight; i++) {
          const float bias = __shfl_sync(fullWarpMask, scale.bias, first + i);
          const float nonBias = __shfl_sync(fullWarpMask, scale.nonBias, first + i);
          addScaled(sum, unpackQuad(gradients[i]), quad == 0 ? bias : nonBias, nonBias);
          if (!inRow || first + i >= count || !(lastMask >> (first + i) & 1)) continue;
          if (ownerMask >> (first + i) & 1) {
            *targets[i] = {before[i].x + sum.x, before[i].y + sum.y};
          } else {
            atomicAdd(&targets[i]->x, sum.x);
            atomicAdd(&targets[i]->y, sum.y);
          }
          sum = {};
        }
      }
    }
  });
}

}  // namespace isogloss
