#include "training/batch_sampler.h"

#include <cmath>
#include <numeric>

#include "training/segments.h"

namespace isogloss {
namespace {

constexpr int blockMaskWords = 1024;

}  // namespace

TypeTables::TypeTables(const CorpusView& text, const TrainingSetup& setup)
    : wordByType(text.types().size(), noWord), keepThresholds(text.types().size()) {
  for (int word = 0; word < setup.vocabulary.size(); word++) {
    const TypeId type = setup.vocabulary.types[word];
    wordByType[type] = word;
    keepThresholds[type] = uint32_t(std::ceil(setup.keepProbability[word] * 2147483648.0));
  }
}

BatchSampler::BatchSampler(const CorpusView& text, const TrainingSetup& setup)
    : text_(text),
      setup_(setup),
      types_(text, setup),
      keepMask_(ceilDiv(text.size(), 64)),
      nextKeepMask_(keepMask_.size()) {}

void BatchSampler::subsample(int epoch, size_t maskBegin, size_t maskEnd) {
  const uint64_t key = Epoch::computeSubsamplingKey(setup_.options, epoch);
  for (size_t maskIndex = maskBegin; maskIndex < maskEnd; maskIndex++)
    nextKeepMask_[maskIndex] = computeKeepMask(text_, types_.keepThresholds.data(), key, maskIndex);
}

const Epoch& BatchSampler::beginEpoch(int index, ThreadPool& pool) {
  const size_t precomputedCount = epoch_ && index == epoch_->index + 1 ? precomputedMaskWords_ : 0;
  const size_t blockCount = ceilDiv(keepMask_.size(), blockMaskWords);
  const auto getBlockEnd = [&](size_t block) {
    return minValue(keepMask_.size(), (block + 1) * blockMaskWords);
  };

  std::vector<uint64_t> keptBefore(blockCount + 1);
  pool.parallelFor(blockCount, [&](size_t block, int) {
    subsample(index, maxValue(precomputedCount, block * blockMaskWords), getBlockEnd(block));
    uint64_t kept = 0;
    for (size_t maskIndex = block * blockMaskWords; maskIndex < getBlockEnd(block); maskIndex++)
      kept += BitRankSelect(nextKeepMask_[maskIndex]).count();
    keptBefore[block + 1] = kept;
  });
  std::swap(keepMask_, nextKeepMask_);
  precomputedMaskWords_ = 0;
  std::partial_sum(keptBefore.begin(), keptBefore.end(), keptBefore.begin());

  epoch_.emplace(setup_, index, keptBefore.back());
  spanStarts_.resize(epoch_->segmentCount);
  pool.parallelFor(blockCount, [&](size_t block, int) {
    uint64_t keptCount = keptBefore[block];
    for (size_t maskIndex = block * blockMaskWords; maskIndex < getBlockEnd(block); maskIndex++) {
      const BitRankSelect kept(keepMask_[maskIndex]);
      writeSpanStarts(kept, maskIndex, keptCount, setup_.options.shape.window, spanStarts_.size(),
                      spanStarts_.data());
      keptCount += kept.count();
    }
  });
  return *epoch_;
}

// Also precomputes part of the next epoch's keep mask, so that a GPU does not idle between epochs.
void BatchSampler::gatherBatch(uint64_t stepIndex, const Batch& batch, ThreadPool& pool) {
  constexpr int taskTiles = 4;
  const int tileCount = getStep(stepIndex).tileCount, taskCount = ceilDiv(tileCount, taskTiles);
  const bool isLastEpoch = epoch_->index + 1 == setup_.options.epochs;
  const size_t maskWordCount = isLastEpoch ? 0
                                           : minValue(nextKeepMask_.size() - precomputedMaskWords_,
                                                      nextKeepMask_.size() / getStepCount() + 1);
  pool.parallelFor(taskCount, [&](size_t task, int) {
    for (int tile = int(task) * taskTiles; tile < minValue(tileCount, int(task + 1) * taskTiles); tile++)
      gatherTile(stepIndex, tile, batch);
    subsample(epoch_->index + 1, precomputedMaskWords_ + maskWordCount * task / taskCount,
              precomputedMaskWords_ + maskWordCount * (task + 1) / taskCount);
  });
  precomputedMaskWords_ += maskWordCount;
}

void BatchSampler::gatherTile(uint64_t stepIndex, int tile, const Batch& batch) const {
  const uint64_t first = epoch_->getFirstSegment(stepIndex) + tile * tileSegments;
  const int count = int(minValue<uint64_t>(tileSegments, epoch_->segmentCount - first));
  // Segments are scattered over the corpus, so all of a tile's reads are prefetched first.
  uint64_t segments[tileSegments];
  for (int i = 0; i < count; i++) {
    segments[i] = epoch_->order[first + i];
    prefetch(&spanStarts_[segments[i]]);
  }
  for (int i = 0; i < count; i++) {
    text_.prefetchFrom(spanStarts_[segments[i]]);
    prefetch(&keepMask_[spanStarts_[segments[i]] / 64]);
  }
  const SegmentTable table{types_.wordByType.data(), keepMask_.data(), spanStarts_.data()};
  for (int i = 0; i < tileSegments; i++) {
    const SegmentWriter writer(setup_.options.shape, batch, tile * tileSegments + i);
    if (i < count) writer.gather(text_, table, segments[i]);
  }
}

}  // namespace isogloss
