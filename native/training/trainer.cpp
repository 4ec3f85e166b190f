#include "training/trainer.h"

#include <utility>

namespace isogloss {
namespace {

class HostBatchSource : public BatchSource {
 public:
  HostBatchSource(const CorpusView& text, const TrainingSetup& setup, TrainingBackend& backend)
      : sampler_(text, setup), backend_(backend) {}

  const Epoch& beginEpoch(int index, ThreadPool& pool) override { return sampler_.beginEpoch(index, pool); }

  void trainBatch(uint64_t stepIndex, const Step& step, ThreadPool& pool) override {
    sampler_.gatherBatch(stepIndex, backend_.acquireBatch(), pool);
    backend_.train(step, pool);
  }

 private:
  BatchSampler sampler_;
  TrainingBackend& backend_;
};

}  // namespace

Trainer::Trainer(const CorpusView& text, const TrainingSetup& setup, std::unique_ptr<TrainingBackend> backend)
    : text_(text), setup_(setup), backend_(std::move(backend)) {}

bool Trainer::run(double seconds, ThreadPool& pool) {
  const auto start = std::chrono::steady_clock::now();
  const uint64_t epochs = setup_.options.epochs;
  if (!source_) source_ = backend_->createBatchSource(text_, pool);
  if (!source_) source_ = std::make_unique<HostBatchSource>(text_, setup_, *backend_);
  while (cursor_.epoch < epochs) {
    pool.throwIfCancelled();
    if (!epoch_ || epoch_->index != int(cursor_.epoch))
      epoch_ = &source_->beginEpoch(int(cursor_.epoch), pool);
    if (cursor_.stepInEpoch == epoch_->getStepCount()) {
      cursor_ = {cursor_.epoch + 1, 0, cursor_.stepInRun};
      continue;
    }
    runStep(pool);
    fractionDone = (cursor_.epoch + double(cursor_.stepInEpoch) / epoch_->getStepCount()) / epochs;
    // Infrequent, because reading the statistics synchronizes with the GPU and leaves it idle.
    if (cursor_.stepInRun % (8 * statsInterval) == 0) updateLoss();
    if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() >= seconds) break;
  }
  updateLoss();
  return cursor_.epoch == epochs;
}

void Trainer::runStep(ThreadPool& pool) {
  Step step = epoch_->getStep(cursor_.stepInEpoch);
  step.samplesStats = cursor_.stepInRun % statsInterval == 0;
  source_->trainBatch(cursor_.stepInEpoch, step, pool);
  cursor_.stepInEpoch++;
  cursor_.stepInRun++;
}

// A moving average, because one sample has too few pairs for a stable estimate.
void Trainer::updateLoss() {
  constexpr double maxHistoryWeight = 5000;
  const TrainingStats current = backend_->getStats();
  const double weight = current.lossWeight - reported_.lossWeight,
               historyWeight = minValue(maxHistoryWeight, reported_.lossWeight);
  if (weight > 0)
    recentLoss = (recentLoss * historyWeight + current.loss - reported_.loss) / (historyWeight + weight);
  reported_ = current;
}

size_t Trainer::getStateBytes() {
  size_t bytes = sizeof cursor_;
  for (const auto& region : backend_->getStateRegions()) bytes += region.bytes;
  return bytes;
}

void Trainer::transferState(Transfer transfer, size_t offset, char* chunk, size_t chunkBytes) {
  auto regions = backend_->getStateRegions();
  regions.push_back({&cursor_, sizeof cursor_});
  size_t regionStart = 0;
  for (const auto& region : regions) {
    const size_t begin = maxValue(offset, regionStart);
    const size_t end = minValue(offset + chunkBytes, regionStart + region.bytes);
    if (begin < end) {
      char *inState = static_cast<char*>(region.memory) + (begin - regionStart),
           *inChunk = chunk + (begin - offset);
      if (transfer == Transfer::read) std::swap(inState, inChunk);
      backend_->copy(inState, inChunk, end - begin);
    }
    regionStart += region.bytes;
  }
}

}  // namespace isogloss
