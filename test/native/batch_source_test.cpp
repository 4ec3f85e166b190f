// A GPU's two batch sources give the same model.
#include "training_fixture.h"

namespace isogloss {
namespace {

// Forwards everything but createBatchSource(), so that the host samples.
class HostSampledBackend : public TrainingBackend {
 public:
  explicit HostSampledBackend(std::unique_ptr<TrainingBackend> backend) : backend_(std::move(backend)) {}

  Batch acquireBatch() override { return backend_->acquireBatch(); }
  void train(const Step& step, ThreadPool& pool) override { backend_->train(step, pool); }
  TrainingStats getStats() override { return backend_->getStats(); }
  Weights takeWeights(ThreadPool& pool) override { return backend_->takeWeights(pool); }
  std::vector<Region> getStateRegions() override { return backend_->getStateRegions(); }
  void copy(void* to, const void* from, size_t bytes) override { backend_->copy(to, from, bytes); }

 private:
  const std::unique_ptr<TrainingBackend> backend_;
};

void testSourcesGiveSameBytes(const DeviceUnderTest& device) {
  TrainingOptions options = makeOptions({8, 5, 5}, 256);
  options.subsampling = 1e-5;
  options.minCount = 20;
  options.epochs = 3;
  Fixture fixture(options, 20'000, 300);
  const auto startTraining = [&] {
    return device.training->startTraining(fixture.setup, 1e10, fixture.pool);
  };
  require(startTraining()->createBatchSource(fixture.text, fixture.pool) != nullptr,
          "the text fits on the GPU");
  Trainer hostSampled(fixture.text, fixture.setup, std::make_unique<HostSampledBackend>(startTraining()));
  hostSampled.run(INFINITY, fixture.pool);
  requireSameBytes(hostSampled.takeWeights(fixture.pool), trainWithThreads(device, fixture, 1));
}

}  // namespace

TestCases getBatchSourceTests() {
  return {{"gpu: sampling on the host and on the GPU gives the same bytes", testSourcesGiveSameBytes}};
}

}  // namespace isogloss
