// Uploads batches that the host gathers, for a corpus that is not in GPU memory.
#pragma once

#include "cuda/runtime.cuh"
#include "training/epoch.h"

namespace isogloss {

// A ring of pinned batches. The stream must be synchronized before the destructor runs.
class BatchUploader {
 public:
  BatchUploader(const Stream& stream, const TrainingSetup& setup, int slotCount)
      : stream_(stream),
        wordCount_(size_t(getMaxUsedTileCount(setup)) * tileSegments * setup.options.shape.span()),
        centerCount_(size_t(getMaxUsedTileCount(setup)) * tileCenters) {
    for (int i = 0; i < slotCount; i++) {
      slots_.push_back(
          {makePinned<int32_t>(wordCount_), makePinned<ContextBounds>(centerCount_), makeBlockingEvent()});
    }
  }

  Batch acquire() const {
    const Slot& slot = slots_[slotIndex_];
    checkCuda(cudaEventSynchronize(slot.uploaded.get()));
    return {slot.words.get(), slot.contextBounds.get()};
  }

  // Copies the batch that acquire() returned.
  void upload(const Batch& onDevice) {
    const Slot& slot = slots_[slotIndex_];
    stream_.copyAsync(onDevice.words, slot.words.get(), wordCount_ * sizeof(int32_t));
    stream_.copyAsync(onDevice.contextBounds, slot.contextBounds.get(), centerCount_ * sizeof(ContextBounds));
    stream_.record(slot.uploaded);
    slotIndex_ = (slotIndex_ + 1) % slots_.size();
  }

 private:
  struct Slot {
    PinnedArray<int32_t> words;
    PinnedArray<ContextBounds> contextBounds;
    Event uploaded;
  };

  const Stream& stream_;
  const size_t wordCount_, centerCount_;
  std::vector<Slot> slots_;
  size_t slotIndex_ = 0;
};

}  // namespace isogloss
