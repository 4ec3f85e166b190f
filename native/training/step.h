// One training step, compiled into both back ends.
//
// A step processes some thousands of kept tokens, which all read the same weights, in three phases:
//   1. Average: h[w] is the mean of word w's input rows, computed once per distinct center word.
//   2. Tiles: 8 segments of 16 centers are scored against their contexts and a shared set of negatives.
//      With the error G = weight * (label - sigmoid(h . o)), the center word's gradient accumulates G o,
//      the output word's accumulates G h, and the absErrorSum of each accumulates |G|.
//   3. Apply: each row is updated by its summed gradient, damped by the curvature of the whole step.
// This file defines the sampling, the pair weights and the update rule. A back end supplies the arithmetic.
#pragma once

#include <math.h>

#include <cstdint>

#include "common/portable.h"
#include "common/random.h"

namespace isogloss {

constexpr int segmentCenters = 16;
constexpr int tileSegments = 8;
constexpr int tileCenters = tileSegments * segmentCenters;
constexpr int maxDim = 512, maxWindow = 20, maxTileNegatives = 512;
constexpr int maxSpan = segmentCenters + 2 * maxWindow;
constexpr int32_t noWord = -1;

struct Shape {
  int dim, window, neg;
  // 1, 2 or 4. With a small neg, a tile's centers and negatives are split into groups, and only pairs within
  // a group are scored.
  int negativeGroups = 1;

  // A segment's centers with a window on each side.
  ISOGLOSS_HOST_DEVICE int span() const { return segmentCenters + 2 * window; }
  // With fewer shared negatives, each has too large a weight, and neighbors deviate from fastText's.
  ISOGLOSS_HOST_DEVICE int tileNegatives() const { return 128 * ceilDiv(neg, 50); }
  ISOGLOSS_HOST_DEVICE int groupNegatives() const { return tileNegatives() / negativeGroups; }
  // Centers are assigned round-robin, so that each group spans all of the tile's segments.
  ISOGLOSS_HOST_DEVICE int getNegativeGroup(int center) const { return center & (negativeGroups - 1); }
  ISOGLOSS_HOST_DEVICE int meanContexts() const { return window + 1; }
};

// The number of contexts on each side of a center, within its window and its line.
struct ContextBounds {
  uint8_t before, after;
};

// The words of a step, padded with noWord to whole tiles.
struct Batch {
  int32_t* words;                // [tileCount * tileSegments, span()], vocabulary indices
  ContextBounds* contextBounds;  // [tileCount * tileCenters]

  ISOGLOSS_HOST_DEVICE const int32_t* getCenter(const Shape& shape, int index) const {
    return words + index / segmentCenters * shape.span() + shape.window + index % segmentCenters;
  }
};

struct Step {
  uint64_t key;  // the RNG key of this step
  int tileCount;
  float tokenCount;  // kept tokens in this step, rounded up to whole segments
  float learningRate;
  bool samplesStats;  // whether to update TrainingStats
};

// A word's probability among the kept tokens and among the negatives.
struct SamplingProbabilities {
  float kept, negative;
};

struct RowEntry {
  uint32_t row;
  float weight;            // the row's weight in the word's mean
  float otherUseFraction;  // the fraction of kept tokens that use this row through other entries
};

// ---- Weights of pairs

// The probability that fastText's random window includes `distance`. T is float or a vector of floats.
template <class T>
ISOGLOSS_HOST_DEVICE T computeContextWeight(const Shape& shape, T distance) {
  return (float(shape.window + 1) - distance) * (1.f / float(shape.window));
}

ISOGLOSS_HOST_DEVICE float computeContextWeight(const Shape& shape, ContextBounds bounds, int offset) {
  const bool isContext = offset != 0 && offset >= -int(bounds.before) && offset <= int(bounds.after);
  return isContext ? computeContextWeight(shape, fabsf(float(offset))) : 0.f;
}

// fastText samples `neg` negatives per context. This weight gives the shared negatives the same total.
ISOGLOSS_HOST_DEVICE float computeNegativeWeight(const Shape& shape, ContextBounds bounds) {
  const float before = bounds.before, after = bounds.after;
  const float contexts = before * computeContextWeight(shape, (before + 1) / 2) +
                         after * computeContextWeight(shape, (after + 1) / 2);
  return contexts * float(shape.neg) / float(shape.groupNegatives());
}

// ---- Negatives

struct NegativeSampler {
  const uint32_t* cdf;        // [wordCount], scaled to 0..2^32-1
  const int32_t* guideTable;  // [2^(32 - guideShift)], the first word of each interval of the CDF
  int guideShift;

  // A golden-ratio sequence covers the distribution evenly within every tile.
  ISOGLOSS_HOST_DEVICE int32_t operator()(const Step& step, int index) const {
    const uint32_t point = uint32_t((step.key + uint64_t(index) * goldenRatio) >> 32);
    int32_t word = guideTable[point >> guideShift];
    while (cdf[word] < point) word++;
    return word;
  }
};

// ---- The update rule

// The curvature of the loss that the center or the output vectors induce: along the bias (coordinate 0, the
// direction common to all vectors), and along any other coordinate.
struct Curvature {
  float bias = 1, nonBias = 0.05f;
};

struct GradientStats {
  float absErrorSum, bias, nonBiasNorm;  // sum of |G|; coordinate 0; the norm of the other coordinates
};

// A row's update is its gradient times `bias` in coordinate 0 and times `nonBias` in the others.
struct StepScale {
  float bias, nonBias;
};

ISOGLOSS_HOST_DEVICE StepScale computeDampedScale(const Step& step, Curvature other, GradientStats gradient,
                                                  float biasCurvatureWeight, float nonBiasCurvatureWeight) {
  // The cap prevents divergence on repetitive text and at large learning rates.
  constexpr float maxUpdateNorm = 0.5f;
  const float x0 = step.learningRate * (biasCurvatureWeight * (other.bias + other.nonBias) + 20 * other.bias);
  const float x = step.learningRate * nonBiasCurvatureWeight * other.nonBias;
  return {step.learningRate /
              maxValue(sqrtf(1 + x0 + x0 * x0), step.learningRate * fabsf(gradient.bias) / maxUpdateNorm),
          step.learningRate /
              maxValue(sqrtf(1 + x + x * x), step.learningRate * gradient.nonBiasNorm / maxUpdateNorm)};
}

// The expected absErrorSum, in one step, of a word whose probability among the kept tokens is 1.
ISOGLOSS_HOST_DEVICE float computeExpectedAbsErrorSum(const Shape& shape, const Step& step) {
  return 1.67f * float(shape.meanContexts()) * step.tokenCount;
}

// Damps by the expected absErrorSum. The observed sum is biased, because one sampled negative carries the
// error of every center in its tile.
ISOGLOSS_HOST_DEVICE StepScale computeOutputScale(const Shape& shape, const Step& step, Curvature centers,
                                                  GradientStats gradient, SamplingProbabilities word) {
  const float sharedNegativeWeight =
      2.f * float(shape.meanContexts() * tileCenters) / float(shape.tileNegatives());
  const float curvatureWeight =
      maxValue(gradient.absErrorSum / 4,
               word.kept * (computeExpectedAbsErrorSum(shape, step) + sharedNegativeWeight / word.negative));
  return computeDampedScale(step, centers, gradient, curvatureWeight, curvatureWeight);
}

// Each of a word's rows receives its whole gradient, as in fastText. The gradients of other words that share
// the row add up in the bias, and mostly cancel in the other coordinates.
ISOGLOSS_HOST_DEVICE StepScale computeInputScale(const Shape& shape, const Step& step, Curvature outputs,
                                                 GradientStats gradient, float otherUseFraction) {
  const float otherAbsErrorSum = computeExpectedAbsErrorSum(shape, step) * otherUseFraction;
  return computeDampedScale(step, outputs, gradient, gradient.absErrorSum + otherAbsErrorSum,
                            gradient.absErrorSum + 0.1f * otherAbsErrorSum);
}

}  // namespace isogloss
