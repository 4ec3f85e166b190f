#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "training/epoch.h"

namespace isogloss {

// What sampling needs to know about each type of a text. See segments.h.
struct TypeTables {
  TypeTables(const CorpusView& text, const TrainingSetup& setup);

  std::vector<int32_t> wordByType;
  MappedArray<uint32_t> keepThresholds;
};

// Produces the batches of an epoch on the host: it subsamples the text, splits the kept tokens into segments
// and visits those in a keyed order. It stores two bits per token and one position per segment.
class BatchSampler {
 public:
  BatchSampler(const CorpusView& text, const TrainingSetup& setup);

  // The result is valid until the next call.
  const Epoch& beginEpoch(int index, ThreadPool& pool);
  uint64_t getStepCount() const { return epoch_->getStepCount(); }

  Step getStep(uint64_t index) const { return epoch_->getStep(index); }
  void gatherBatch(uint64_t stepIndex, const Batch& batch, ThreadPool& pool);

 private:
  void subsample(int epoch, size_t maskBegin, size_t maskEnd);
  void gatherTile(uint64_t stepIndex, int tile, const Batch& batch) const;

  const CorpusView& text_;
  const TrainingSetup& setup_;
  const TypeTables types_;

  std::optional<Epoch> epoch_;
  MappedArray<uint64_t> keepMask_, nextKeepMask_;
  size_t precomputedMaskWords_ = 0;   // the number of valid words in nextKeepMask_
  std::vector<uint64_t> spanStarts_;  // the position of the first kept token in each segment's span
};

}  // namespace isogloss
