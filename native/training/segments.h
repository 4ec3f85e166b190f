// Subsamples a text and splits its kept tokens into segments, on the host or on a GPU. `Text` has the size()
// and scan() of CorpusView.
#pragma once

#include "common/bit_rank_select.h"
#include "corpus/corpus.h"
#include "training/step.h"

namespace isogloss {

// Returns one bit for each token from 64 * maskIndex on, set if its 31-bit hash is below its type's
// threshold.
template <class Text>
ISOGLOSS_HOST_DEVICE uint64_t computeKeepMask(const Text& text, const uint32_t* keepThresholds, uint64_t key,
                                              uint64_t maskIndex) {
  uint64_t bits = 0, bit = 1;
  text.scan(maskIndex * 64, minValue<uint64_t>(text.size(), maskIndex * 64 + 64),
            [&](TypeId token, uint64_t position) {
              bits |= bit & -uint64_t((hashCounter(key, position) >> 33) < keepThresholds[token]);
              bit += bit;
              return true;
            });
  return bits;
}

// Writes the position of the first kept token of each span that starts in the mask word `kept`, which follows
// `keptBefore` kept tokens. Spans that would start before the text are clamped to position 0.
ISOGLOSS_HOST_DEVICE void writeSpanStarts(const BitRankSelect& kept, uint64_t maskIndex, uint64_t keptBefore,
                                          int window, uint64_t segmentCount, uint64_t* spanStarts) {
  const uint64_t center = keptBefore + window;
  const uint64_t end = minValue(segmentCount, ceilDiv(center + kept.count(), segmentCenters));
  for (uint64_t segment = maskIndex == 0 ? 0 : ceilDiv(center, segmentCenters); segment < end; segment++) {
    const uint64_t first = segment * segmentCenters;
    spanStarts[segment] = first < center ? 0 : maskIndex * 64 + kept.selectBit(first - center);
  }
}

// One epoch's segments.
struct SegmentTable {
  const int32_t* wordByType;   // [typeCount]
  const uint64_t* keepMask;    // one bit per token
  const uint64_t* spanStarts;  // [segmentCount]
};

// The part of a batch that holds one segment.
class SegmentWriter {
 public:
  // Fills segment `index` of `batch` with padding.
  ISOGLOSS_HOST_DEVICE SegmentWriter(const Shape& shape, const Batch& batch, int index)
      : window_(shape.window),
        span_(shape.span()),
        words_(batch.words + size_t(index) * span_),
        contextBounds_(batch.contextBounds + size_t(index) * segmentCenters) {
    for (int i = 0, span = span_; i < span; i++) words_[i] = noWord;
    for (int i = 0; i < segmentCenters; i++) contextBounds_[i] = {0, 0};
  }

  template <class Text>
  ISOGLOSS_HOST_DEVICE void gather(const Text& text, const SegmentTable& table, uint64_t segment) const {
    const int window = window_, span = span_;
    const int begin = int(maxValue<int64_t>(0, window - int64_t(segment) * segmentCenters));
    TypeId tokens[maxSpan];
    uint32_t lines[maxSpan], line = 0;
    int end = begin;
    // A dropped token is written and then overwritten, which is cheaper than branching on a random bit.
    text.scan(table.spanStarts[segment], text.size(), [&](TypeId token, uint64_t position) {
      tokens[end] = token;
      lines[end] = line;
      line += token == endOfLine;
      end += int(table.keepMask[position / 64] >> position % 64 & 1);
      return end < span;
    });

    int before[maxSpan], after[maxSpan];
    before[begin] = after[end - 1] = 0;
    for (int i = begin; i < end; i++) words_[i] = table.wordByType[tokens[i]];
    for (int i = begin + 1; i < end; i++) before[i] = (before[i - 1] + 1) * (lines[i] == lines[i - 1]);
    for (int i = end - 2; i >= begin; i--) after[i] = (after[i + 1] + 1) * (lines[i] == lines[i + 1]);
    for (int i = window; i < minValue(end, window + segmentCenters); i++)
      contextBounds_[i - window] = {uint8_t(minValue(before[i], window)),
                                    uint8_t(minValue(after[i], window))};
  }

 private:
  const int window_, span_;
  int32_t* const words_;
  ContextBounds* const contextBounds_;
};

}  // namespace isogloss
