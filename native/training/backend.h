// The interface that a back end implements for training.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "common/thread_pool.h"
#include "training/epoch.h"
#include "training/training_stats.h"

namespace isogloss {

// Samples a text's batches and passes them to a back end.
class BatchSource {
 public:
  virtual ~BatchSource() = default;
  // The result is valid until the next call.
  virtual const Epoch& beginEpoch(int index, ThreadPool& pool) = 0;
  // Runs `step` on batch `stepIndex` of the current epoch. May return before the step has completed.
  virtual void trainBatch(uint64_t stepIndex, const Step& step, ThreadPool& pool) = 0;
};

// Holds one model's weights and runs the steps of training/step.h on them.
class TrainingBackend {
 public:
  struct Region {
    void* memory;
    size_t bytes;
  };

  virtual ~TrainingBackend() = default;

  // Returns a source that samples on the back end's device, or null if the host must sample. It may be called
  // once. `text` must outlive the back end, and the back end must outlive the source.
  virtual std::unique_ptr<BatchSource> createBatchSource(const CorpusView& /*text*/, ThreadPool&) {
    return nullptr;
  }
  // Returns host memory for the next step's batch, with capacity for stepSize centers.
  virtual Batch acquireBatch() = 0;
  // May return before the step has completed.
  virtual void train(const Step& step, ThreadPool& pool) = 0;
  // Waits for every step, and throws if training has diverged.
  virtual TrainingStats getStats() = 0;
  virtual Weights takeWeights(ThreadPool& pool) = 0;

  // The memory regions that a checkpoint stores. They may be in GPU memory, so access them with copy().
  virtual std::vector<Region> getStateRegions() = 0;
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
};

class TrainingDevice {
 public:
  virtual ~TrainingDevice() = default;
  // `hostBytes` is the limit on host memory, in bytes.
  virtual std::unique_ptr<TrainingBackend> startTraining(const TrainingSetup& setup, double hostBytes,
                                                         ThreadPool& pool) = 0;
};

}  // namespace isogloss
