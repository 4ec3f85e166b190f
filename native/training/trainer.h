#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "training/backend.h"
#include "training/batch_sampler.h"

namespace isogloss {

// Runs the epochs of one model on a device. It can pause between any two steps.
class Trainer {
 public:
  Trainer(const CorpusView& text, const TrainingSetup& setup, std::unique_ptr<TrainingBackend> backend);

  // Trains for about `seconds`. Returns true if the last epoch has completed.
  bool run(double seconds, ThreadPool& pool);
  Weights takeWeights(ThreadPool& pool) { return backend_->takeWeights(pool); }

  // A checkpoint has getStateBytes() bytes, read and written in chunks of any size. `offset` is in bytes.
  size_t getStateBytes();
  void readState(size_t offset, char* chunk, size_t chunkBytes) {
    transferState(Transfer::read, offset, chunk, chunkBytes);
  }
  void writeState(size_t offset, char* chunk, size_t chunkBytes) {
    transferState(Transfer::write, offset, chunk, chunkBytes);
  }

  // Other threads may read these.
  std::atomic<double> fractionDone{0}, recentLoss{0};

 private:
  struct Cursor {
    uint64_t epoch = 0, stepInEpoch = 0, stepInRun = 0;
  };

  enum class Transfer { read, write };

  void transferState(Transfer transfer, size_t offset, char* chunk, size_t chunkBytes);
  void runStep(ThreadPool& pool);
  void updateLoss();

  const CorpusView& text_;
  const TrainingSetup& setup_;
  std::unique_ptr<TrainingBackend> backend_;
  std::unique_ptr<BatchSource> source_;
  const Epoch* epoch_ = nullptr;
  Cursor cursor_;
  TrainingStats reported_;
};

}  // namespace isogloss
