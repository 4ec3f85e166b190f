#pragma once

#include <cstdint>
#include <vector>

#include "corpus/subwords.h"
#include "corpus/vocabulary.h"
#include "training/step.h"

namespace isogloss {

// A sparse matrix in CSR format that maps each word to its input rows.
//
// fastText has one row per word and per bucket. Rows that exactly the same words use receive identical
// updates, so they are merged into one row that holds their mean. The model is equivalent, and a word updates
// about half as many rows. Unused buckets have no row.
class InputRowMap {
 public:
  InputRowMap(const Vocabulary& vocabulary, const std::vector<SamplingProbabilities>& probabilities,
              const SubwordOptions& subwords, uint64_t seed, int dim, float bias, const ThreadPool& pool);

  size_t size() const { return fastTextRowOffsets_.size() - 1; }

  // Word w has entries[rowOffsets[w]] up to entries[rowOffsets[w + 1]].
  std::vector<uint32_t> rowOffsets;  // [wordCount + 1]
  std::vector<RowEntry> entries;     // [rowOffsets.back()]

  // `out` is [dim].
  void writeInitialRow(size_t row, float* out) const;

  // Writes rows of fastText's input matrix (words, then buckets) from `first` on. `trained` is [size(),
  // stride] and `out` is [count, dim]. `unusedBias` is coordinate 0 of the buckets that no word uses.
  void writeFastTextRows(uint64_t first, size_t count, const float* trained, int stride, float unusedBias,
                         float* out) const;

 private:
  struct Bucket {
    uint32_t bucket, fastTextRow;
  };

  uint64_t getBucketKey(uint32_t bucket) const { return hashCounter(seedKey_, bucket); }
  template <class Visit>
  void sampleInitialValues(uint64_t key, float weight, Visit visit) const;
  void addInitialValues(uint64_t key, float weight, float* sum) const;
  void writeFastTextRow(uint32_t fastTextRow, const float* trained, int stride, float* out) const;

  const uint64_t seedKey_;
  const int dim_;
  const float initialBias_;
  const uint32_t wordCount_;
  std::vector<uint64_t> keyByFastTextRow_;  // words, then buckets in order of first use
  std::vector<uint32_t> rowByFastTextRow_;
  std::vector<Bucket> usedBuckets_;  // sorted
  std::vector<uint32_t> fastTextRowOffsets_, fastTextRows_;
};

}  // namespace isogloss
