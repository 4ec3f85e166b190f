// The layout of a model in GPU memory during training.
//
// Every sum whose terms are unordered is a fixed-point integer, so that the order of additions
// cannot change the result. Two coordinates share one 64-bit word, and so one atomic addition.
#pragma once

#include "cuda/step_view.cuh"

namespace isogloss {

using FixedPair = unsigned long long;

ISOGLOSS_HOST_DEVICE FixedPair toFixed(float low, float high) {
  return (FixedPair(int32_t(rintf(high))) << 32) + FixedPair(int32_t(rintf(low)));
}

ISOGLOSS_HOST_DEVICE float2 fromFixed(FixedPair pair) {
  const int32_t low = int32_t(pair);
  return {float(low), float(int32_t((pair - FixedPair(low)) >> 32))};
}

// A quad is four consecutive coordinates, which a lane loads with one instruction.
using FixedQuad = ulonglong2;
using HalfQuad = uint2;

__device__ __forceinline__ float4 fromFixed(FixedQuad quad) {
  const float2 low = fromFixed(quad.x), high = fromFixed(quad.y);
  return {low.x, low.y, high.x, high.y};
}

// Rounds each product before the addition. `firstScale` applies to value.x, and `scale` to the rest.
__device__ __forceinline__ void addScaled(FixedQuad& sum, float4 value, float firstScale, float scale) {
  sum.x += toFixed(firstScale * value.x, scale * value.y);
  sum.y += toFixed(scale * value.z, scale * value.w);
}

__device__ __forceinline__ HalfQuad packQuad(float4 value, float scale = 1) {
  return {packHalf2(scale * value.x, scale * value.y), packHalf2(scale * value.z, scale * value.w)};
}

__device__ __forceinline__ float4 unpackQuad(HalfQuad quad) {
  __half values[4];
  memcpy(values, &quad, sizeof values);
  return {__half2float(values[0]), __half2float(values[1]), __half2float(values[2]), __half2float(values[3])};
}

// A half-precision gradient is a fixed-point gradient divided by this, which brings 2^31 into its range.
constexpr float halfGradientUnit = 1 << 16;
constexpr float inputScale = 1 << 22, absErrorScale = 1 << 16;
// Half the fixed-point range of an input row. A larger weight means that training has diverged.
constexpr float maxWeight = 256;

// The running maximum magnitude of the center or output vectors, in the bias and in the other coordinates, as
// float bits. It never decreases, and NaN compares above every number, so it also records divergence.
struct MaxAbs {
  static constexpr uint32_t initialBits = 0x35800000;  // 2^-20
  uint32_t bias = initialBits, nonBias = initialBits;
};

struct Scalars {
  TrainingStats stats;
  MaxAbs centers, outputs;
  MaxAbs outputsInTiles;  // `outputs` before the step's update
};

struct alignas(16) CenterSummary {
  GradientStats stats;
  uint32_t errorBound;
};

struct DeviceModelView {
  Shape shape;
  OccurrenceLayout occurrences;
  int pairCount, halfPitch;  // the length of a fixed-point or float row in pairs, and of a half-precision row
  FixedPair* input;          // [inputRowCount, pairCount], times inputScale
  float2* output;            // [wordCount, pairCount]
  __half *centersFp16, *outputsFp16;  // [wordCount + 1, halfPitch]; row 0 is zero, for noWord
  Scalars* scalars;
  const uint32_t* rowOffsets;                  // [wordCount + 1]; see InputRowMap
  const RowEntry* entries;                     // [rowOffsets[wordCount]]
  const SamplingProbabilities* probabilities;  // [wordCount]
  NegativeSampler sampler;
  // The current step's gradients, in computeGradientUnit(). See step_view.cuh.
  FixedPair* accumulators;         // [accumulatorCount, pairCount], zero between steps
  __half* partialRows;             // [partialRowCount, halfPitch], in halfGradientUnit
  __half* centerGradients;         // [centerCount, halfPitch], the sums, in halfGradientUnit
  CenterSummary* centerSummaries;  // [centerCount]

  ISOGLOSS_HOST_DEVICE int getQuadCount() const { return pairCount / 2; }
  __device__ __forceinline__ FixedQuad* getInputRow(uint32_t row) const {
    return reinterpret_cast<FixedQuad*>(input + size_t(row) * pairCount);
  }
  __device__ __forceinline__ float4* getOutputQuads(int32_t word) const {
    return reinterpret_cast<float4*>(output + size_t(word) * pairCount);
  }
  __device__ __forceinline__ FixedPair* getAccumulator(uint32_t row) const {
    return accumulators + size_t(row) * pairCount;
  }
  __device__ __forceinline__ HalfQuad* getPartialRow(uint32_t row) const {
    return reinterpret_cast<HalfQuad*>(partialRows + size_t(row) * halfPitch);
  }
  __device__ __forceinline__ HalfQuad* getCenterGradient(uint32_t activeIndex) const {
    return reinterpret_cast<HalfQuad*>(centerGradients + size_t(activeIndex) * halfPitch);
  }
  __device__ __forceinline__ __half* getCenterRow(int32_t word) const {
    return centersFp16 + size_t(word + 1) * halfPitch;
  }
  __device__ __forceinline__ __half* getOutputRow(int32_t word) const {
    return outputsFp16 + size_t(word + 1) * halfPitch;
  }

  // The gradient that a fixed-point 1 represents. A gradient is at most its absErrorSum times the other
  // matrix's maxAbs, so in this unit it cannot overflow.
  __device__ __forceinline__ StepScale computeGradientUnit(uint32_t errorBound, MaxAbs other) const {
    const float unit = float(errorBound) * float(shape.meanContexts()) * 5e-10f;
    return {unit * __uint_as_float(other.bias), unit * __uint_as_float(other.nonBias)};
  }
};

}  // namespace isogloss
