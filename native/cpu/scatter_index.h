// Groups a step's rows by word, in partitions of the vocabulary that threads process independently.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "cpu/kernels.h"

namespace isogloss {

// Constant, because it determines the summation order.
constexpr int partitionCount = 64;

struct Occurrence {
  int32_t word;
  uint32_t index;
};

// A tile's centers or outputs, sorted by partition.
struct PartitionedOccurrences {
  std::vector<Occurrence> sorted;
  std::array<uint16_t, partitionCount + 1> starts;

  void fill(const int32_t* words, int count, uint32_t firstIndex) {
    starts.fill(0);
    for (int i = 0; i < count; i++) starts[uint32_t(words[i]) % partitionCount] += words[i] != noWord;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    sorted.resize(count);
    for (int i = count - 1; i >= 0; i--) {
      if (words[i] != noWord)
        sorted[--starts[uint32_t(words[i]) % partitionCount]] = {words[i], firstIndex + i};
    }
  }
};

// A partition's distinct center or output words, and the tile rows to add to each word's sum.
class ScatterIndex {
 public:
  explicit ScatterIndex(int vocabularySize)
      : sumIndexByWord_(ceilDiv(vocabularySize, partitionCount), noSum) {}

  void build(const std::vector<PartitionedOccurrences>& tiles, int tileCount, int partition) {
    tileOffsets_.assign(1, 0);
    for (int tile = 0; tile < tileCount; tile++) {
      const auto& [sorted, starts] = tiles[tile];
      prefetch(sorted.data() + starts[partition]);
      tileOffsets_.push_back(tileOffsets_.back() + starts[partition + 1] - starts[partition]);
    }
    entries_.resize(tileOffsets_.back());
    words.resize(entries_.size());
    ScatterEntry* scatterEntry = entries_.data();
    uint32_t wordCount = 0;
    for (int tile = 0; tile < tileCount; tile++) {
      for (int i = tiles[tile].starts[partition]; i < tiles[tile].starts[partition + 1]; i++) {
        // Every word is written, but only a new one advances wordCount. A branch would mispredict.
        const auto [word, index] = tiles[tile].sorted[i];
        uint32_t& sum = sumIndexByWord_[uint32_t(word) / partitionCount];
        const bool isFirst = sum == noSum;
        sum = minValue(sum, wordCount);
        *scatterEntry++ = {index, sum, isFirst};
        words[wordCount] = word;
        wordCount += isFirst;
      }
    }
    words.resize(wordCount);
    for (const int32_t word : words) sumIndexByWord_[uint32_t(word) / partitionCount] = noSum;
  }

  ArrayView<ScatterEntry> getTileEntries(int begin, int end) const {
    return {entries_.data() + tileOffsets_[begin], tileOffsets_[end] - tileOffsets_[begin]};
  }

  std::vector<int32_t> words;  // indexed by sum

 private:
  static constexpr uint32_t noSum = ~0u;

  std::vector<ScatterEntry> entries_;
  std::vector<int> tileOffsets_;          // [tileCount + 1]
  std::vector<uint32_t> sumIndexByWord_;  // indexed by word / partitionCount
};

}  // namespace isogloss
