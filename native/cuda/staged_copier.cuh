// Large copies between host and device. The driver stages pageable memory through pinned memory on one
// thread, at a fraction of the bus bandwidth.
#pragma once

#include <cstring>

#include "common/thread_pool.h"
#include "cuda/runtime.cuh"

namespace isogloss {

struct StreamSynchronizer {
  void operator()(const Stream* stream) const { stream->synchronizeNoThrow(); }
};

// Copies arrays of items through a ring of pinned slots, which the pool's threads fill or drain. The copies
// have their own stream, so they overlap the kernels of `kernelStream`.
class StagedCopier {
 public:
  StagedCopier(const Stream& kernelStream, ThreadPool& pool, size_t maxItemBytes)
      : kernelStream_(kernelStream), pool_(pool), slotBytes_(roundUp<size_t>(maxItemBytes, minSlotBytes)) {}

  // Later copies start after the work that is now on `kernelStream`, which includes its allocations.
  void waitForKernelStream() {
    kernelStream_.record(handoff_);
    stream_.waitFor(handoff_);
  }

  // Fills `to` [count, width] by calls of writeItem(index, item), before any later work on `kernelStream`.
  template <class T, class WriteItem>
  void upload(T* to, size_t count, size_t width, WriteItem writeItem) {
    SynchronizeGuard synchronizeOnError(&stream_);
    const size_t itemBytes = width * sizeof(T), slotItemCount = slotBytes_ / itemBytes;
    for (size_t first = 0; first < count; first += slotItemCount, nextSlot_ = (nextSlot_ + 1) % slotCount) {
      const size_t size = minValue(slotItemCount, count - first);
      T* items = waitForSlot<T>(nextSlot_);
      pool_.parallelForChunked(size, getGrainSize(itemBytes),
                               [&](size_t i) { writeItem(first + i, items + i * width); });
      stream_.copyAsync(to + first * width, items, size * itemBytes);
      stream_.record(copied_[nextSlot_]);
    }
    stream_.record(handoff_);
    kernelStream_.waitFor(handoff_);
    synchronizeOnError.release();
  }

  // Calls readItem(index, item) for each item of `from` [count, width], after the work on `kernelStream`.
  template <class T, class ReadItem>
  void download(const T* from, size_t count, size_t width, ReadItem readItem) {
    const SynchronizeGuard synchronizeOnExit(&stream_);
    waitForKernelStream();
    const size_t itemBytes = width * sizeof(T), slotItemCount = slotBytes_ / itemBytes;
    const size_t chunkCount = ceilDiv(count, int(slotItemCount));
    const auto getChunkSize = [&](size_t chunk) {
      return minValue(slotItemCount, count - chunk * slotItemCount);
    };
    for (size_t chunk = 0, enqueued = 0; chunk < chunkCount; chunk++) {
      for (; enqueued < minValue(chunkCount, chunk + slotCount); enqueued++) {
        stream_.copyAsync(getSlot<T>(enqueued % slotCount), from + enqueued * slotItemCount * width,
                          getChunkSize(enqueued) * itemBytes);
        stream_.record(copied_[enqueued % slotCount]);
      }
      const T* items = waitForSlot<T>(chunk % slotCount);
      pool_.parallelForChunked(getChunkSize(chunk), getGrainSize(itemBytes),
                               [&](size_t i) { readItem(chunk * slotItemCount + i, items + i * width); });
    }
  }

 private:
  using SynchronizeGuard = std::unique_ptr<const Stream, StreamSynchronizer>;
  static constexpr size_t slotCount = 3, minSlotBytes = 4 << 20, taskBytes = 32 << 10;

  static int getGrainSize(size_t itemBytes) { return int(maxValue<size_t>(1, taskBytes / itemBytes)); }

  template <class T>
  T* getSlot(size_t slot) const {
    return reinterpret_cast<T*>(pinned_.get() + slot * slotBytes_);
  }

  template <class T>
  T* waitForSlot(size_t slot) const {
    checkCuda(cudaEventSynchronize(copied_[slot].get()));
    return getSlot<T>(slot);
  }

  const Stream& kernelStream_;
  ThreadPool& pool_;
  const size_t slotBytes_;
  size_t nextSlot_ = 0;
  const PinnedArray<char> pinned_ = makePinned<char>(slotCount * slotBytes_);
  const Event handoff_ = makeEvent(),
              copied_[slotCount] = {makeBlockingEvent(), makeBlockingEvent(), makeBlockingEvent()};
  // Last, so that its copies are complete before `pinned_` is released.
  const Stream stream_;
};

}  // namespace isogloss
