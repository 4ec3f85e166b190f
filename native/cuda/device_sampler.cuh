// Samples batches on the GPU, so that training needs almost no host time. They equal BatchSampler's.
#pragma once

#include <cstring>
#include <optional>
#include <utility>

#include "cuda/resident_text.cuh"
#include "cuda/sampler_kernels.cuh"
#include "training/batch_sampler.h"

namespace isogloss {

// `stream` must be synchronized before the destructor runs.
class DeviceSampler {
 public:
  // Returns null if the text does not fit in the device's memory.
  static std::unique_ptr<DeviceSampler> tryCreate(int device, const Stream& stream, const CorpusView& text,
                                                  const TrainingSetup& setup, ThreadPool& pool) {
    const std::shared_ptr<ResidentText> residentText = ResidentText::getShared(device, text);
    // One bit per token, at most one position per segment, and TypeTables.
    const double ownBytes =
        double(text.size()) * (1. / 8 + 8. / segmentCenters) + 8. * double(text.types().size());
    if (double(residentText->getMissingBytes()) + ownBytes > getSpareBytes()) return nullptr;
    try {
      return std::make_unique<DeviceSampler>(stream, text, residentText, setup, pool);
    } catch (const Error& error) {
      // Another job may have taken the memory since the check.
      if (strcmp(error.code, "OUT_OF_MEMORY") != 0) throw;
      return nullptr;
    }
  }

  DeviceSampler(const Stream& stream, const CorpusView& text, std::shared_ptr<ResidentText> residentText,
                const TrainingSetup& setup, ThreadPool& pool)
      : stream_(stream),
        setup_(setup),
        maskWordCount_(ceilDiv(text.size(), 64)),
        blockCount_(ceilDiv(maskWordCount_, blockThreads)),
        residentText_(std::move(residentText)),
        keepMask_(stream.allocate<uint64_t>(maskWordCount_)),
        spanStarts_(stream.allocate<uint64_t>(ceilDiv(text.size(), segmentCenters))),
        keptCounts_(stream.allocate<uint64_t>(blockCount_ + 1)) {
    const TypeTables types(text, setup);
    wordByType_ = stream.upload(types.wordByType);
    keepThresholds_ = stream.upload(types.keepThresholds.data(), types.keepThresholds.size());
    view_.text = {residentText_->load(pool), text.size()};
    view_.shape = setup.options.shape;
    view_.wordByType = wordByType_.get();
    view_.keepThresholds = keepThresholds_.get();
    view_.maskWordCount = maskWordCount_;
    view_.keepMask = keepMask_.get();
    view_.spanStarts = spanStarts_.get();
    view_.keptCounts = keptCounts_.get();
  }

  // The result is valid until the next call.
  const Epoch& beginEpoch(int index) {
    gatherRequestedBatches();
    const LaunchConfig perMaskWord{blockCount_, 1, blockThreads, blockScanSharedBytes};
    stream_.launch(subsampleText, perMaskWord, view_, Epoch::computeSubsamplingKey(setup_.options, index));
    stream_.launch(computePrefixSums, {1, 1, blockThreads, blockScanSharedBytes}, keptCounts_.get(),
                   blockCount_);
    stream_.sleepUntilIdle();
    uint64_t keptCount = 0;
    stream_.copy(&keptCount, keptCounts_.get() + blockCount_, sizeof keptCount);
    epoch_.emplace(setup_, index, keptCount);
    stream_.launch(findSpanStarts, perMaskWord, view_, epoch_->segmentCount);
    return *epoch_;
  }

  // At most maxGroupSteps requests may precede gatherRequestedBatches().
  void requestBatch(uint64_t stepIndex, const Batch& onDevice) {
    requests_.values[requestCount_++] = {epoch_->getFirstSegment(stepIndex), onDevice};
  }

  void gatherRequestedBatches() {
    if (requestCount_ == 0) return;
    const int segmentsPerStep = getMaxUsedTileCount(setup_) * tileSegments;
    stream_.launch(
        gatherSegments,
        {ceilDiv<size_t>(segmentsPerStep, gatherThreads), std::exchange(requestCount_, 0), gatherThreads, 0},
        view_, epoch_->order, epoch_->segmentCount, segmentsPerStep, requests_);
  }

 private:
  // The scheduler plans half of the device for models, which cannot fall back to the host as texts can. A
  // small text is worth its memory regardless.
  static double getSpareBytes() {
    const DeviceContext& context = DeviceContext::getCurrent();
    const double freeBytes = context.getFreeBytes();
    return maxValue(freeBytes - context.getTotalBytes() / 2, freeBytes / 16);
  }

  const Stream& stream_;
  const TrainingSetup& setup_;
  const uint64_t maskWordCount_, blockCount_;
  const std::shared_ptr<ResidentText> residentText_;
  const DeviceArray<uint64_t> keepMask_, spanStarts_, keptCounts_;
  DeviceArray<int32_t> wordByType_;
  DeviceArray<uint32_t> keepThresholds_;
  SamplerView view_{};
  std::optional<Epoch> epoch_;
  PerStep<BatchRequest> requests_{};
  size_t requestCount_ = 0;
};

}  // namespace isogloss
