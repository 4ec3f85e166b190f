// One step's data in GPU memory: its batch, and an index of the rows that it reads and updates. The index
// does not depend on the weights, so index_kernels.cuh builds it for a group of steps at once.
//
// An occurrence is a center, a negative or a slot of a span. Each gives its word one gradient. A word with
// few occurrences has a partial row for each, which a tile writes with plain stores. Any other word has one
// accumulator, which tiles add to atomically.
#pragma once

#include "cuda/warp.cuh"
#include "training/training_stats.h"

namespace isogloss {

// A warp sums a word's partial rows sequentially, so this bounds the latency of an update.
constexpr uint32_t maxPartialRows = 32;
// The number of negatives that a tile scores at a time. A center has one gradient per round.
constexpr int roundNegatives = blockWarps * rowTileSize;

// A distinct center word or output word of a step.
struct alignas(16) ActiveWord {
  int32_t word;
  uint32_t errorBound;       // bounds absErrorSum, in units of meanContexts()
  uint32_t firstRow;         // the first partial row, or the accumulator
  uint32_t partialRowCount;  // 0 if the word has an accumulator
};

// Where a tile writes the gradient of one occurrence.
struct alignas(16) GradientTarget {
  uint32_t activeIndex;  // in the step's ActiveWordList
  uint32_t errorBound;   // the word's, or 0 for noWord
  uint32_t row;          // the partial row of round 0, or the accumulator
  uint32_t isAccumulator;
};

// One center word's use of an input row that other words may share.
struct alignas(16) RowUse {
  uint32_t row, activeIndex;
  float otherUseFraction;  // see RowEntry
  uint32_t rank;           // among the step's uses of the row
};

// Scratch counters of one word or input row. `counts` and `useCount` are zero between steps.
struct alignas(16) WordTally {
  unsigned long long counts;  // the gradient count in the high half, and errorBound in the low half
  uint32_t activeIndex;
};
struct alignas(8) RowTally {
  uint32_t useCount, firstUse;
};

struct StepState {
  Step step;
  uint32_t centerCount, outputCount, partialRowCount, accumulatorCount, useCount, groupedUseCount;
};

struct ActiveWordList {
  uint32_t* count;                   // in StepState
  ActiveWord* words;                 // [*count], unordered
  unsigned long long* absErrorSums;  // [*count], times absErrorScale
  WordTally* tallies;                // [wordCount]
};

// Occurrences are numbered: centers, then negatives, then span slots, each for the largest tile count. The
// centers are padded to whole blocks.
struct OccurrenceLayout {
  OccurrenceLayout() = default;
  OccurrenceLayout(const Shape& shape, int tileCount)
      : maxTileCount(tileCount),
        firstNegative(roundUp(maxTileCount * tileCenters, blockThreads)),
        firstSlot(firstNegative + maxTileCount * shape.tileNegatives()),
        count(firstSlot + maxTileCount * tileSegments * shape.span()) {}

  int maxTileCount, firstNegative, firstSlot, count;
};

struct StepView {
  StepState* state;
  Batch batch;
  int32_t* negatives;  // [tileCount, tileNegatives()], vocabulary indices
  ActiveWordList centers, outputs;
  uint32_t* ranks;             // [occurrence], the index of its first gradient among its word's
  GradientTarget* targets;     // [occurrence]
  RowTally* rowTallies;        // [inputRowCount]
  RowUse *uses, *groupedUses;  // [useCount]; in groupedUses, the uses of each row are consecutive
};

// Only the first step of a group may sample statistics.
constexpr int maxGroupSteps = statsInterval;

// A kernel argument with one element per step of a group.
template <class T>
struct PerStep {
  T values[maxGroupSteps];
};

}  // namespace isogloss
