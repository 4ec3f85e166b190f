// The kernels that run before the tile kernel. Most process one word per warp.
#pragma once

#include "cuda/model.cuh"

namespace isogloss {

__device__ __forceinline__ uint32_t getMagnitudeBits(float value) { return __float_as_uint(fabsf(value)); }

// Stores quads in half precision for the tensor cores, and updates their MaxAbs.
class HalfWriter {
 public:
  __device__ __forceinline__ explicit HalfWriter(MaxAbs& shared) : shared_(shared), cached_(shared) {}

  __device__ __forceinline__ void store(__half* row, int quad, float4 value) {
    reinterpret_cast<HalfQuad*>(row)[quad] = packQuad(value);
    const uint32_t bias = quad == 0 ? getMagnitudeBits(value.x) : 0;
    const uint32_t nonBias =
        maxValue(maxValue(quad == 0 ? 0 : getMagnitudeBits(value.x), getMagnitudeBits(value.y)),
                 maxValue(getMagnitudeBits(value.z), getMagnitudeBits(value.w)));
    if (bias > cached_.bias) atomicMax(&shared_.bias, cached_.bias = bias);
    if (nonBias > cached_.nonBias) atomicMax(&shared_.nonBias, cached_.nonBias = nonBias);
  }

 private:
  MaxAbs& shared_;
  MaxAbs cached_;
};

__global__ void convertOutputsToHalf(const DeviceModelView model, int wordCount) {
  HalfWriter halfWriter(model.scalars->outputs);
  forEachPerWarp(wordCount, [&](uint32_t word) {
    for (int quad = getLaneIndex(); quad < model.getQuadCount(); quad += 32)
      halfWriter.store(model.getOutputRow(word), quad, model.getOutputQuads(word)[quad]);
  });
}

// A center word with its entries, of which lane i has loaded entry i, or the last.
struct CenterEntries {
  int32_t word;
  uint32_t begin, end;
  RowEntry laneEntry;
};

__device__ __forceinline__ RowEntry loadLaneEntry(const DeviceModelView& model, uint32_t begin,
                                                  uint32_t end) {
  return model.entries[minValue(begin + getLaneIndex(), end - 1)];
}

// Calls visit(entries) for each center word, one warp per word. To keep dependent loads out of the loop, each
// lane looks up one of the warp's next 32 words, and the next word's entries are loaded in advance.
template <class Visit>
__device__ __forceinline__ void forEachCenterWord(const DeviceModelView& model, const ActiveWordList& list,
                                                  Visit visit) {
  const uint32_t count = *list.count, gridStride = gridDim.x * blockWarps;
  for (uint32_t first = blockIdx.x * blockWarps + getWarpIndex(); first < count; first += 32 * gridStride) {
    const int wordCount = int(minValue(32u, ceilDiv(count - first, int(gridStride))));
    const int32_t word = list.words[first + minValue(getLaneIndex(), wordCount - 1) * gridStride].word;
    const uint32_t begin = model.rowOffsets[word], end = model.rowOffsets[word + 1];
    const auto broadcast = [](auto value, int lane) { return __shfl_sync(fullWarpMask, value, lane); };
    RowEntry next = loadLaneEntry(model, broadcast(begin, 0), broadcast(end, 0));
    for (int i = 0; i < wordCount; i++) {
      const RowEntry entry = next;
      if (i + 1 < wordCount) next = loadLaneEntry(model, broadcast(begin, i + 1), broadcast(end, i + 1));
      visit(CenterEntries{broadcast(word, i), broadcast(begin, i), broadcast(end, i), entry});
    }
  }
}

// The number of resident blocks per SM.
constexpr int averageBlocksPerSm = 4;

__global__ void __launch_bounds__(blockThreads, averageBlocksPerSm)
    averageInputRows(const DeviceModelView model, const StepView view) {
  constexpr int rowsInFlight = 5;
  const int lane = getLaneIndex();
  HalfWriter halfWriter(model.scalars->centers);
  forEachCenterWord(model, view.centers, [&](const CenterEntries& center) {
    for (int quad = lane; quad - lane < model.getQuadCount(); quad += 32) {
      const bool inRow = quad < model.getQuadCount();
      float4 mean{};
      float maxMagnitude = 0;
      for (uint32_t base = center.begin; base < center.end; base += 32) {
        const int count = int(minValue(32u, center.end - base));
        const RowEntry entry =
            base == center.begin ? center.laneEntry : loadLaneEntry(model, base, center.end);
        for (int first = 0; first < count; first += rowsInFlight) {
          FixedQuad quads[rowsInFlight] = {};
#pragma unroll
          for (int i = 0; i < rowsInFlight; i++) {
            const FixedQuad* row = model.getInputRow(__shfl_sync(fullWarpMask, entry.row, first + i));
            if (inRow && first + i < count) quads[i] = row[quad];
          }
#pragma unroll
          for (int i = 0; i < rowsInFlight; i++) {
            const float4 value = fromFixed(quads[i]);
            const float weight = __shfl_sync(fullWarpMask, entry.weight / inputScale, first + i);
            mean = {mean.x + weight * value.x, mean.y + weight * value.y, mean.z + weight * value.z,
                    mean.w + weight * value.w};
            maxMagnitude = fmaxf(maxMagnitude, fmaxf(fmaxf(fabsf(value.x), fabsf(value.y)),
                                                     fmaxf(fabsf(value.z), fabsf(value.w))));
          }
        }
      }
      if (!inRow) continue;
      // The mean could otherwise mask a row that is about to overflow.
      if (maxMagnitude > maxWeight * inputScale) mean.x = INFINITY;
      halfWriter.store(model.getCenterRow(center.word), quad, mean);
    }
  });
}

struct StatsRowAccessor {
  const DeviceModelView& model;
  const Batch& batch;

  __device__ const __half* getCenter(int index) const {
    return model.getCenterRow(*batch.getCenter(model.shape, index));
  }
  __device__ const __half* getOutput(int32_t word) const { return model.getOutputRow(word); }
  __device__ float getBias(const __half* row) const { return __half2float(row[0]); }
  __device__ float dot(const __half* a, const __half* b) const {
    struct alignas(16) Half8 {
      __half values[8];
    };
    float sum = 0;
    for (int i = 0; i < model.halfPitch / 8; i++) {
      const Half8 x = reinterpret_cast<const Half8*>(a)[i], y = reinterpret_cast<const Half8*>(b)[i];
#pragma unroll
      for (int j = 0; j < 8; j++) sum += __half2float(x.values[j]) * __half2float(y.values[j]);
    }
    return sum;
  }
};

constexpr int statsWarpCount = statsSampleCount / 32,
              statsSharedBytes = statsWarpCount * sizeof(StatsAccumulator);

// One block, with one thread per sample.
__global__ void __launch_bounds__(statsSampleCount)
    updateStats(const DeviceModelView model, const StepView view) {
  const Step step = view.state->step;
  if (!step.samplesStats) return;
  StatsAccumulator* sumsByWarp = reinterpret_cast<StatsAccumulator*>(getSharedMemory());
  StatsAccumulator sums = sampleStats(model.shape, step, view.batch, model.sampler,
                                      StatsRowAccessor{model, view.batch}, threadIdx.x);
#pragma unroll
  for (int i = 0; i < StatsAccumulator::count; i++) sums.value[i] = reduceSum(sums.value[i]);
  if (getLaneIndex() == 0) sumsByWarp[getWarpIndex()] = sums;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < statsWarpCount; warp++) sums.add(sumsByWarp[warp]);
  model.scalars->stats.update(sums);
}

}  // namespace isogloss
