#pragma once

#include <cstdint>

#include "training/training_setup.h"

namespace isogloss {

// The most tiles that a step has: those of a whole step, or of the whole text if that is shorter.
inline int getMaxUsedTileCount(const TrainingSetup& setup) {
  return int(minValue<uint64_t>(setup.getMaxTileCount(), ceilDiv(setup.vocabulary.tokenCount, tileCenters)));
}

// The steps of one epoch, and the order in which they visit its segments.
class Epoch {
 public:
  // The RNG key that selects the kept tokens of epoch `index`.
  static uint64_t computeSubsamplingKey(const TrainingOptions& options, int index);

  Epoch(const TrainingSetup& setup, int index, uint64_t keptCount);

  uint64_t getStepCount() const { return ceilDiv(segmentCount, segmentsPerStep_); }
  uint64_t getFirstSegment(uint64_t stepIndex) const { return stepIndex * segmentsPerStep_; }
  Step getStep(uint64_t stepIndex) const;

  const int index;
  const uint64_t segmentCount;
  const Permutation order;

 private:
  const TrainingOptions& options_;
  const int segmentsPerStep_;
};

}  // namespace isogloss
