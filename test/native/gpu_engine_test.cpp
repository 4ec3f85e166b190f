// Sampling on the device, shared texts and groups of steps, on the emulated GPU.
#include <future>
#include <numeric>
#include <set>

#include "cuda/runtime.cuh"
#include "gpu_fixture.h"

namespace isogloss {
namespace {

// Subsampling keeps a few percent of the tokens, so that a long text is cheap to train on.
TrainingOptions makeSparseOptions(Shape shape, double subsampling) {
  TrainingOptions options = makeOptions(shape, 128);
  options.subsampling = subsampling;
  options.epochs = 2;
  return options;
}

size_t getTextBytes(const CorpusView& text) { return text.size() * sizeof(TypeId); }

void testHostSamplingGivesSameBytes(const DeviceUnderTest& device) {
  for (const int window : {1, 5, maxWindow}) {
    // Three blocks of mask words, with rare words out of the vocabulary.
    TrainingOptions options = makeSparseOptions({2, window, 1}, 3e-6);
    options.minCount = 200;
    const Fixture fixture(options, 40'000, 100);
    Weights onDevice, onHost;
    const auto resident =
        emulation::measureWorkload([&] { onDevice = trainWithThreads(device, fixture, 2); });
    const auto streamed =
        emulation::measureWorkload([&] { onHost = trainWithHostSampling(device, fixture); });
    require(resident.hostToDeviceBytes > getTextBytes(fixture.text), "a text that fits is uploaded");
    require(streamed.hostToDeviceBytes < getTextBytes(fixture.text), "only batches are uploaded otherwise");
    requireSameBytes(onDevice, onHost);
  }
}

void testLongTextOfRanges(const DeviceUnderTest& device) {
  // Over 256 blocks of mask words, and over two pinned buffers of tokens.
  TrainingOptions options = makeSparseOptions({2, 2, 1}, 1e-9);
  options.epochs = 1;
  Fixture fixture(options, 10'000, 20);
  Subcorpus repeated(fixture.corpus, std::vector<Range>(430, {7, 9'999}), 1, fixture.pool);
  const TrainingSetup setup(repeated, options, fixture.pool);
  const auto train = [&](double maxAllocationBytes) {
    Trainer trainer(repeated.text, setup, device.training->startTraining(setup, 1e10, fixture.pool));
    const emulation::ScopedEnvNumber limit("EMULATED_MAX_ALLOCATION", maxAllocationBytes);
    Weights weights;
    const auto counters =
        emulation::measureWorkload([&] { weights = finishTraining(trainer, fixture.pool); });
    const size_t textBytes = getTextBytes(repeated.text);
    require((counters.hostToDeviceBytes > textBytes) == (maxAllocationBytes > double(textBytes)),
            "the text is uploaded unless its allocation fails");
    return weights;
  };
  requireSameBytes(train(1e9), train(1e7));
}

void testTextIsShared(const DeviceUnderTest& device) {
  Fixture fixture(makeSparseOptions({2, 1, 1}, 1e-5), 10'000, 20);
  const double freeBytes = DeviceContext::getCurrent().getFreeBytes();
  const auto uploadsText = [&](Trainer& trainer) {
    const auto counters = emulation::measureWorkload([&] { trainer.run(0, fixture.pool); });
    return counters.hostToDeviceBytes >= getTextBytes(fixture.text);
  };
  auto first = fixture.createTrainer(device, fixture.pool),
       second = fixture.createTrainer(device, fixture.pool);
  require(uploadsText(*first), "the first model uploads the text");
  require(!uploadsText(*second), "the second model shares it");
  const Weights expected = finishTraining(*first, fixture.pool);
  first.reset();
  requireSameBytes(expected, finishTraining(*second, fixture.pool));
  second.reset();
  require(DeviceContext::getCurrent().getFreeBytes() == freeBytes, "the last model frees the text");
}

void testConcurrentModels(const DeviceUnderTest& device) {
  const Fixture small(makeOptions({2, 1, 1}, 128), 1200, 12), large(makeOptions({9, 2, 3}, 128), 1300, 90);
  const auto train = [&](const Fixture* fixture) { return trainWithThreads(device, *fixture, 1); };
  const Weights expected[] = {train(&small), train(&large)};
  std::vector<std::future<Weights>> futures;
  for (const Fixture* fixture : {&small, &large, &small, &large})
    futures.push_back(std::async(std::launch::async, train, fixture));
  for (size_t i = 0; i < futures.size(); i++) requireSameBytes(expected[i % 2], futures[i].get());
}

void testStepsAreGrouped(const DeviceUnderTest& device) {
  // Four epochs of 4 steps, so that each group spans two epochs.
  TrainingOptions options = makeOptions({2, 1, 1}, 128);
  options.epochs = 4;
  Fixture fixture(options, 450, 12);
  Weights grouped;
  const auto counters = emulation::measureWorkload([&] { grouped = trainWithThreads(device, fixture, 1); });
  require(counters.submissionCount == 1 + 4 * 4 + 2 * 2,
          "a model has 1 launch call, an epoch 4 and a group 2");

  const auto stepwise = fixture.createTrainer(device, fixture.pool);
  while (!stepwise->run(0, fixture.pool)) continue;
  requireSameBytes(grouped, stepwise->takeWeights(fixture.pool));
}

void testShortGroups(const DeviceUnderTest& device) {
  // A group has 4 such steps, so after one step the graph starts on a step without statistics.
  TrainingOptions options = makeOptions({2, 1, 1}, 131'072);
  options.epochs = 5;
  Fixture fixture(options, 200, 12);
  const auto grouped = fixture.createTrainer(device, fixture.pool);
  grouped->run(0, fixture.pool);
  const Weights actual = finishTraining(*grouped, fixture.pool);
  // With one step per epoch, the step size changes only the groups.
  options.stepSize = 256;
  requireSameBytes(trainWithThreads(device, Fixture(options, 200, 12), 1), actual);
  requireSameBytes(trainWithHostSampling(device, fixture), actual);
}

void testCancellation(const DeviceUnderTest& device) {
  Fixture fixture(makeOptions({2, 1, 1}, 128), 600, 12);
  std::atomic<bool> cancelled{false};
  ThreadPool pool(1, cancelled);
  const auto trainer = fixture.createTrainer(device, pool);
  trainer->run(0, pool);
  cancelled = true;
  require(!captureErrorCode([&] { trainer->run(INFINITY, pool); }).empty(), "training stops with an error");
}

void testFailedCaptureEnds(const DeviceUnderTest&) {
  const Stream stream;
  require(
      captureErrorCode([&] { stream.capture([] { checkCuda(cudaErrorInvalidValue); }); }) == "DEVICE_FAILED",
      "the error of a captured call is thrown");
  // The emulation aborts if the stream is still capturing.
  stream.synchronize();
}

void testWideChunk(const DeviceUnderTest& device) {
  const Fixture fixture(makeOptions({128, 5, 5, 4}, 128), 380, 60);
  const auto train = [&](int architecture, Weights& weights) {
    const emulation::ScopedEnvNumber scope("EMULATED_ARCHITECTURE", architecture);
    std::set<const void*> kernels;
    const auto counters = emulation::measureWorkload([&] { weights = trainWithThreads(device, fixture, 1); });
    for (const auto& entry : counters.kernels) kernels.insert(entry.first);
    return kernels;
  };
  Weights twoChunks, oneChunk;
  require(train(75, twoChunks) != train(90, oneChunk), "the architecture selects the kernel");
  ThreadPool pool(1, neverCancelled);
  const Weights initial = fixture.setup.initializeWeights(oneChunk.stride, pool);
  for (const auto rows : {&Weights::input, &Weights::output}) {
    double error = 0, update = 0;
    for (size_t i = 0; i < (initial.*rows).size(); i++) {
      if (i % oneChunk.stride == 0) continue;
      error += std::pow((oneChunk.*rows)[i] - (twoChunks.*rows)[i], 2);
      update += std::pow((twoChunks.*rows)[i] - (initial.*rows)[i], 2);
    }
    requireBelow(std::sqrt(error / update), 2e-3, "the difference between the kernels");
  }
}

}  // namespace

TestCases getGpuEngineTests() {
  return {
      {"a text that does not fit on the GPU gives the same bytes", testHostSamplingGivesSameBytes},
      {"a long text of many ranges gives the same bytes if its allocation fails", testLongTextOfRanges},
      {"models share one text on the GPU", testTextIsShared},
      {"concurrent GPU models give the bytes that they give alone", testConcurrentModels},
      {"a group of steps is one graph, and gives the same bytes", testStepsAreGrouped},
      {"groups of fewer steps give the same bytes", testShortGroups},
      {"training on a resident text can be cancelled", testCancellation},
      {"a failed graph capture leaves the stream usable", testFailedCaptureEnds},
      {"dim 128 trains alike as one chunk and as two", testWideChunk},
  };
}

}  // namespace isogloss
