// The arithmetic of the CPU back end. kernels.cpp builds one table of it for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "training/step.h"

namespace isogloss {

// An array view that avoids standard library functions, which the linker would share between instruction
// sets.
template <class T>
struct ArrayView {
  const T* first;
  int count;
};

struct Interval {
  int begin, end;
};

// `rows` is [count, stride] and `absErrorSums` is [count].
struct Gradients {
  float *rows, *absErrorSums;
};

// Adds the tile row `index`, numbered across the step, to the word's gradient sum at index `sum`.
struct ScatterEntry {
  uint32_t index, sum : 31, isFirst : 1;
};

// Updates the weight row `row` by the gradient sum at index `sum`.
struct RowUpdate {
  uint32_t row, sum;
  float otherUseFraction;  // see RowEntry
};

// One matrix, and the gradient sums of one partition's words.
struct UpdateBatch {
  Shape shape;
  Step step;
  Curvature otherCurvature;
  int stride;
  float* rows;                 // [rowCount, stride]
  const float* sums;           // [sumCount, stride]
  const GradientStats* stats;  // [sumCount]
};

// Rows have `stride` floats, a multiple of the kernels' lanes.
struct Tile {
  // Not a power of two, which would map a column onto a few sets of the cache.
  static constexpr int pitch = tileCenters + 16;
  // Products work on 4 rows at a time.
  ISOGLOSS_HOST_DEVICE static int getPaddedSpan(const Shape& shape) { return roundUp(shape.span(), 4); }
  ISOGLOSS_HOST_DEVICE static int getFirstNegative(const Shape& shape) {
    return tileCenters + tileSegments * getPaddedSpan(shape);
  }
  ISOGLOSS_HOST_DEVICE static int rowCount(const Shape& shape) {
    return getFirstNegative(shape) + shape.tileNegatives();
  }
  ISOGLOSS_HOST_DEVICE static size_t getScratchFloatCount(const Shape& shape, int stride) {
    return size_t(stride + shape.tileNegatives() + tileCenters / 2) * pitch;
  }

  Shape shape;
  int stride;
  const ContextBounds* contextBounds;  // [tileCenters]
  // `rows` ([rowCount] pointers) and `gradients` hold the centers, each segment's padded span, then the
  // negatives.
  const float* const* rows;
  Gradients gradients;
  float* scratch;  // [getScratchFloatCount()]
  // Whether the products with the negatives may use 8-bit integers, and the RNG key of their rounding.
  bool allowsQuantization;
  uint64_t roundingKey;
};

struct Hit {
  int query;
  uint32_t row;
  float score;
};

// Scores candidates against queries, and keeps the pairs that reach the query's threshold.
struct CandidateFilter {
  int dim, queryCount;         // queryCount is a multiple of lanes
  const float* queries;        // [dim, queryCount]
  const float* thresholds;     // [queryCount]
  const float* rows;           // [rowCount, dim]
  const float* inverseNorms;   // [rowCount]
  const uint32_t* candidates;  // [candidateCount], row indices
  int candidateCount;
  Hit* hits;  // output, with capacity for queryCount * candidateCount
};

struct Kernels {
  int lanes;
  float (*dot)(const float* a, const float* b, int stride);
  // Writes `mean`, [stride], from `rows`, [rowCount, stride]. Also prefetches the rows of `nextEntries`.
  void (*averageInputRows)(float* mean, const float* rows, ArrayView<RowEntry> entries,
                           ArrayView<RowEntry> nextEntries, int stride);
  // Row 0 of `tileGradients` has the step-wide index `firstIndex`.
  void (*accumulateGradients)(Gradients sums, Gradients tileGradients, uint32_t firstIndex,
                              ArrayView<ScatterEntry> scatterEntries, int stride);
  // `stats` is [count].
  void (*computeGradientStats)(Gradients sums, int count, int stride, GradientStats* stats);
  // `words` is [sumCount] and `probabilities` is [wordCount].
  void (*applyOutputUpdates)(const UpdateBatch& batch, ArrayView<int32_t> words,
                             const SamplingProbabilities* probabilities);
  void (*applyInputUpdates)(const UpdateBatch& batch, ArrayView<RowUpdate> updates);
  void (*trainTile)(const Tile& tile);
  int (*filterCandidates)(const CandidateFilter& filter);  // returns the number of hits
};

}  // namespace isogloss
