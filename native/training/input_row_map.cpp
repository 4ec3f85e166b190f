#include "training/input_row_map.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "common/error.h"

namespace isogloss {

InputRowMap::InputRowMap(const Vocabulary& vocabulary,
                         const std::vector<SamplingProbabilities>& probabilities,
                         const SubwordOptions& subwords, uint64_t seed, int dim, float bias,
                         const ThreadPool& pool)
    : seedKey_(splitMix64(seed)), dim_(dim), initialBias_(bias), wordCount_(vocabulary.size()) {
  // Lists each word's fastText rows. A row's signature sums a hash of each word that uses it, so rows with
  // equal signatures are used by the same words.
  struct Usage {
    uint64_t signature = 0;
    double useFraction = 0;
  };
  std::vector<Usage> usage(wordCount_);
  std::vector<uint32_t> wordRows;
  std::vector<size_t> wordRowOffsets{0};
  keyByFastTextRow_.resize(wordCount_);
  StringTable buckets;
  forEachTerminated(vocabulary.encodedWords, '\n', [&](std::string_view text) {
    pool.throwIfCancelled();
    const uint32_t word = uint32_t(wordRowOffsets.size() - 1);
    keyByFastTextRow_[word] = hashCounter(~seedKey_, hashText(text));
    wordRows.push_back(word);
    forEachBucket(text, subwords, [&](uint32_t bucket) {
      wordRows.push_back(wordCount_ + buckets.intern(uint64_t(bucket)));
      if (wordRows.back() < usage.size()) return;
      usage.emplace_back();
      keyByFastTextRow_.push_back(getBucketKey(bucket));
      usedBuckets_.push_back({bucket, wordRows.back()});
    });
    for (size_t i = wordRowOffsets.back(); i < wordRows.size(); i++) {
      usage[wordRows[i]].signature += splitMix64(word);
      usage[wordRows[i]].useFraction += probabilities[word].kept;
    }
    wordRowOffsets.push_back(wordRows.size());
  });
  if (wordRows.size() > UINT32_MAX)
    throw Error("LIMIT_EXCEEDED", "Too many subwords. Raise minCount or lower maxn.");
  std::sort(usedBuckets_.begin(), usedBuckets_.end(), [](Bucket a, Bucket b) { return a.bucket < b.bucket; });

  StringTable signatures;
  for (const Usage& rowUsage : usage) {
    pool.throwIfCancelled();
    rowByFastTextRow_.push_back(signatures.intern(rowUsage.signature));
  }
  fastTextRowOffsets_.resize(signatures.size() + 1);
  for (const uint32_t row : rowByFastTextRow_) fastTextRowOffsets_[row]++;
  std::partial_sum(fastTextRowOffsets_.begin(), fastTextRowOffsets_.end(), fastTextRowOffsets_.begin());
  fastTextRows_.resize(usage.size());
  for (size_t fastTextRow = usage.size(); fastTextRow-- > 0;) {
    const uint32_t row = rowByFastTextRow_[fastTextRow];
    fastTextRows_[--fastTextRowOffsets_[row]] = fastTextRow;
  }

  // The first fastText row of a merged row represents all of them, with one entry per occurrence in the word.
  rowOffsets.push_back(0);
  for (uint32_t word = 0; word < wordCount_; word++) {
    pool.throwIfCancelled();
    const float wordRowCount = float(wordRowOffsets[word + 1] - wordRowOffsets[word]);
    for (size_t i = wordRowOffsets[word]; i < wordRowOffsets[word + 1]; i++) {
      const uint32_t fastTextRow = wordRows[i], row = rowByFastTextRow_[fastTextRow];
      if (fastTextRows_[fastTextRowOffsets_[row]] != fastTextRow) continue;
      const float weight = float(fastTextRowOffsets_[row + 1] - fastTextRowOffsets_[row]) / wordRowCount;
      const float otherUseFraction =
          float(maxValue(0.0, usage[fastTextRow].useFraction - probabilities[word].kept));
      entries.push_back({row, weight, otherUseFraction});
    }
    rowOffsets.push_back(uint32_t(entries.size()));
  }
}

// Uniform in +-1/dim. Each hash yields four values, because saving a model needs 200 million.
template <class Visit>
void InputRowMap::sampleInitialValues(uint64_t key, float weight, Visit visit) const {
  int16_t values[maxDim];
  const int dim = dim_;
  for (int d = 0; d < dim; d += 4) {
    const uint64_t bits = hashCounter(key, d);
    memcpy(values + d, &bits, sizeof bits);
  }
  const float scale = weight / (float(dim) * 32768.f);
  for (int d = 0; d < dim; d++) visit(d, scale * float(values[d]));
}

void InputRowMap::addInitialValues(uint64_t key, float weight, float* sum) const {
  const float bias = sum[0];
  sampleInitialValues(key, weight, [sum](int d, float value) { sum[d] += value; });
  sum[0] = bias;
}

void InputRowMap::writeInitialRow(size_t row, float* out) const {
  std::fill_n(out, dim_, 0.f);
  out[0] = initialBias_;
  const float weight = 1 / float(fastTextRowOffsets_[row + 1] - fastTextRowOffsets_[row]);
  for (uint32_t i = fastTextRowOffsets_[row]; i < fastTextRowOffsets_[row + 1]; i++)
    addInitialValues(keyByFastTextRow_[fastTextRows_[i]], weight, out);
}

void InputRowMap::writeFastTextRows(uint64_t first, size_t count, const float* trained, int stride,
                                    float unusedBias, float* out) const {
  auto used = std::partition_point(usedBuckets_.begin(), usedBuckets_.end(),
                                   [&](Bucket other) { return uint64_t(wordCount_) + other.bucket < first; });
  for (uint64_t index = first; index < first + count; index++, out += dim_) {
    const uint32_t bucket = uint32_t(index - wordCount_);
    if (index < wordCount_) {
      writeFastTextRow(uint32_t(index), trained, stride, out);
    } else if (used != usedBuckets_.end() && used->bucket == bucket) {
      writeFastTextRow(used++->fastTextRow, trained, stride, out);
    } else {
      sampleInitialValues(getBucketKey(bucket), 1, [out](int d, float value) { out[d] = value; });
      out[0] = unusedBias;
    }
  }
}

// A fastText row is its initial value plus the total update of its merged row.
void InputRowMap::writeFastTextRow(uint32_t fastTextRow, const float* trained, int stride, float* out) const {
  const size_t row = rowByFastTextRow_[fastTextRow];
  writeInitialRow(row, out);
  out[0] = 0;
  for (int d = 0; d < dim_; d++) out[d] = trained[row * stride + d] - out[d];
  addInitialValues(keyByFastTextRow_[fastTextRow], 1, out);
}

}  // namespace isogloss
