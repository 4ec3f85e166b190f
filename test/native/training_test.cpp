#include <cmath>
#include <future>
#include <numeric>

#include "common/error.h"
#include "reference.h"
#include "test_support.h"
#include "training_fixture.h"

namespace isogloss {
namespace {

// The error relative to the norm of the reference's update, in the bias and in the other coordinates.
struct RelativeError {
  double error[2] = {}, updateNorm[2] = {};

  void add(const float* actual, const Reference::Row& expected, const Reference::Row& start) {
    for (size_t d = 0; d < expected.size(); d++) {
      error[d > 0] += std::pow(actual[d] - expected[d], 2);
      updateNorm[d > 0] += std::pow(expected[d] - start[d], 2);
    }
  }

  void requireWithin(double tolerance, const std::string& rows) const {
    requireBelow(std::sqrt(error[0] / updateNorm[0]), tolerance, "the error in coordinate 0 of the " + rows);
    requireBelow(std::sqrt(error[1] / updateNorm[1]), tolerance,
                 "the error in the other coordinates of the " + rows);
  }
};

void testMatchesReference(const DeviceUnderTest& device, const TrainingOptions& options, int tokenCount,
                          int wordCount, double cpuTolerance) {
  Fixture fixture(options, tokenCount, wordCount);
  const TrainingSetup& setup = fixture.setup;
  const Reference start(setup, setup.initializeWeights(options.shape.dim, fixture.pool), device.usesFp16);
  Reference expected = start;
  BatchSampler sampler(fixture.text, setup);
  sampler.beginEpoch(0, fixture.pool);
  std::vector<int32_t> spans(setup.getMaxTileCount() * tileSegments * options.shape.span());
  std::vector<ContextBounds> contextBounds(setup.stepSize);
  const Batch batch{spans.data(), contextBounds.data()};
  for (uint64_t index = 0; index < sampler.getStepCount(); index++) {
    Step step = sampler.getStep(index);
    step.samplesStats = index % statsInterval == 0;
    sampler.gatherBatch(index, batch, fixture.pool);
    expected.train(step, batch);
  }

  const auto trainer = fixture.createTrainer(device, fixture.pool);
  require(trainer->run(INFINITY, fixture.pool), "training ends");
  const Weights actual = trainer->takeWeights(fixture.pool);
  RelativeError inputs, outputs;
  std::vector<float> row(options.shape.dim);
  for (const auto& [index, values] : expected.input) {
    setup.inputRowMap.writeFastTextRows(index, 1, actual.input.data(), actual.stride, 0, row.data());
    inputs.add(row.data(), values, start.input.at(index));
  }
  for (size_t word = 0; word < expected.output.size(); word++) {
    outputs.add(&actual.output[word * actual.stride], expected.output[word], start.output[word]);
  }
  const double tolerance = device.usesFp16 ? 1e-2 : cpuTolerance;
  inputs.requireWithin(tolerance, "input rows");
  outputs.requireWithin(tolerance, "output rows");
  const double loss = expected.stats.loss / expected.stats.lossWeight;
  requireBelow(std::fabs(trainer->recentLoss / loss - 1), tolerance, "the error in the loss");
}

void testThreadCountInvariance(const DeviceUnderTest& device) {
  const Fixture fixture(makeOptions({32, 5, 10}, 2048), 4500, 200);
  const Weights first = trainWithThreads(device, fixture, 1);
  for (const int threadCount : {2, 5})
    requireSameBytes(first, trainWithThreads(device, fixture, threadCount));

  ThreadPool one(1, neverCancelled), three(3, neverCancelled);
  const auto changing = fixture.createTrainer(device, one);
  for (int step = 0; !changing->run(0, step % 2 ? three : one);) step++;
  requireSameBytes(first, changing->takeWeights(one));
}

void testResumeIsExact(const DeviceUnderTest& device) {
  TrainingOptions options = makeOptions({20, 3, 5}, 128);
  options.epochs = 2;
  Fixture fixture(options, 500, 60);
  std::vector<char> state;
  for (bool ended = false; !ended;) {
    const auto trainer = fixture.createTrainer(device, fixture.pool);
    if (!state.empty()) trainer->writeState(0, state.data(), state.size());
    ended = trainer->run(0, fixture.pool);
    state.resize(trainer->getStateBytes());
    for (size_t offset = 0; offset < state.size(); offset += 5000) {
      trainer->readState(offset, &state[offset], minValue<size_t>(5000, state.size() - offset));
    }
    if (ended) requireSameBytes(trainer->takeWeights(fixture.pool), trainWithThreads(device, fixture, 1));
  }
}

void testDivergenceIsReported(const DeviceUnderTest& device) {
  Fixture fixture(makeOptions({20, 3, 5}, 128), 1500, 20);
  const auto trainer = fixture.createTrainer(device, fixture.pool);
  trainer->run(0, fixture.pool);
  // These bytes are near infinity as floats, and near overflow as fixed point.
  std::vector<char> huge(400, 0x7F);
  trainer->writeState(0, huge.data(), huge.size());
  std::string code;
  try {
    trainer->run(INFINITY, fixture.pool);
  } catch (const Error& error) {
    code = error.code;
  }
  require(code == "DIVERGED", "training stops with DIVERGED");
}

void testBiasIsNormalized(const DeviceUnderTest& device) {
  Fixture fixture(makeOptions({20, 3, 5}, 128), 1500, 60);
  const TrainingSetup& setup = fixture.setup;
  Weights weights = trainWithThreads(device, fixture, 1);
  const size_t wordCount = setup.vocabulary.size(), dim = setup.options.shape.dim;
  std::vector<float> before(wordCount * dim), after = before;
  setup.writeWordVectors(weights, before.data(), fixture.pool);
  const std::vector<float> outputsBefore(weights.output.data(),
                                         weights.output.data() + weights.output.size());
  setup.normalizeBias(weights, fixture.pool);
  setup.writeWordVectors(weights, after.data(), fixture.pool);

  double meanSquare = 0;
  for (size_t word = 0; word < wordCount; word++) {
    meanSquare += setup.probabilities[word].kept * std::pow(after[word * dim], 2);
    const auto computeScore = [&](const std::vector<float>& vectors, const float* outputs) {
      return std::inner_product(&vectors[word * dim], &vectors[word * dim] + dim,
                                outputs + (wordCount - 1 - word) * weights.stride, 0.0);
    };
    requireBelow(
        std::fabs(computeScore(after, weights.output.data()) - computeScore(before, outputsBefore.data())),
        1e-5, "the change in a score");
    require(std::equal(&after[word * dim + 1], &after[word * dim] + dim, &before[word * dim + 1]),
            "the other coordinates are unchanged");
  }
  requireBelow(std::fabs(std::sqrt(meanSquare) - setup.finalBias), 1e-5,
               "the error in the size of coordinate 0");
}

void testFinalBiasFallsWithTraining(const DeviceUnderTest&) {
  TrainingOptions options = makeOptions({20, 5, 50}, 128, 1e-3f);
  Fixture fixture(options, 1500, 60);
  const auto getFinalBias = [&] { return TrainingSetup(fixture.subcorpus, options, fixture.pool).finalBias; };
  requireBelow(std::fabs(getFinalBias() - std::sqrt(std::log(51))), 1e-3, "the change in a negligible run");
  options.learningRate = 0.05f;
  options.epochs = 40;
  const float bias = getFinalBias();
  require(bias > 1.3 && bias < 1.8, "a moderate run is between the initial value and the limit");
  options.stepSize = 65536;
  require(getFinalBias() == bias, "the step size has no effect");
  options.learningRate = 0.1f;
  options.epochs = 10;
  requireBelow(std::fabs(getFinalBias() - bias), 1e-5, "the change at equal epochs * learningRate^2");
  options.epochs = 10000;
  requireBelow(std::fabs(getFinalBias() - 1.1), 1e-5, "the distance of a long run from the limit");
}

void testChooseStepSize(const DeviceUnderTest&) {
  const std::pair<double, int> cases[] = {
      {1e3, 128}, {6e6, 4096}, {2.4e7, 16384}, {8e7, 32768}, {1e13, 65536}};
  for (const auto& [kept, size] : cases)
    require(chooseStepSize(kept) == size, "the step is " + std::to_string(size));
}

void testInputRowMapIsShared(const DeviceUnderTest&) {
  const TrainingOptions options = makeOptions({20, 3, 5}, 128);
  Fixture fixture(options, 20000, 2000);
  const auto getMap = [&](const TrainingOptions& requested) {
    return TrainingSetup(fixture.subcorpus, requested, fixture.pool).sharedInputRowMap;
  };
  fixture.subcorpus.releaseTables();
  std::vector<std::future<std::shared_ptr<const InputRowMap>>> futures;
  for (uint64_t shuffle = 0; shuffle < 5; shuffle++) {
    TrainingOptions shuffled = options;
    shuffled.shuffle = shuffle;
    futures.push_back(std::async(std::launch::async, getMap, shuffled));
  }
  const auto map = getMap(options);
  require(map != fixture.setup.sharedInputRowMap, "releaseTables clears the cache");
  for (auto& future : futures) require(future.get() == map, "concurrent shuffles share one map");

  std::vector<TrainingOptions> variants(7, options);
  variants[0].seed++;
  variants[1].shape.dim++;
  variants[2].shape.neg++;
  variants[3].subwords.minn++;
  variants[4].subwords.maxn++;
  variants[5].subwords.bucket++;
  variants[6].subsampling = 0.001;
  for (size_t i = 0; i < variants.size(); i++) {
    const auto cached = getMap(options);
    require(getMap(variants[i]) != cached, "variant " + std::to_string(i) + " has its own map");
  }
}

void testSubcorpusMismatchIsRejected(const DeviceUnderTest&) {
  const TrainingOptions options = makeOptions({20, 3, 5}, 128);
  Fixture fixture(options, 500, 60);
  const auto getErrorCode = [&](const TrainingOptions& requested) -> std::string {
    try {
      const TrainingSetup setup(fixture.subcorpus, requested, fixture.pool);
      return "";
    } catch (const Error& error) {
      return error.code;
    }
  };
  require(getErrorCode(options).empty(), "the original options are accepted");
  TrainingOptions otherMinCount = options;
  otherMinCount.minCount++;
  require(getErrorCode(otherMinCount) == "INTERNAL", "a different minCount is rejected");
  fixture.corpus->truncate(100);
  require(getErrorCode(options) == "INTERNAL", "a truncated corpus is rejected");
}

TestCase makeReferenceTest(const std::string& name, TrainingOptions options, int tokenCount, int wordCount,
                           double cpuTolerance = 1e-3) {
  return {"training matches the reference: " + name, [=](const DeviceUnderTest& device) {
            testMatchesReference(device, options, tokenCount, wordCount, cpuTolerance);
          }};
}

}  // namespace

TestCases getTrainingTests() {
  TrainingOptions subsampled = makeOptions({33, 2, 5}, 128);
  subsampled.subwords = {0, 0, 0};
  subsampled.subsampling = 0.003;
  subsampled.minCount = 3;
  return {
      makeReferenceTest("the default shape", makeOptions({100, 5, 50}, 256), 2500, 300),
      makeReferenceTest("four groups of negatives", makeOptions({100, 5, 5, 4}, 256), 1500, 300),
      makeReferenceTest("two groups of negatives", makeOptions({120, 5, 10, 2}, 128), 600, 100),
      makeReferenceTest("the smallest shape", makeOptions({2, 1, 1}, 128), 700, 50),
      makeReferenceTest("subsampled, without subwords", subsampled, 2000, 200),
      makeReferenceTest("dim 113, ws 9, neg 51", makeOptions({113, 9, 51}, 128), 500, 80),
      makeReferenceTest("the largest shape", makeOptions({512, 20, 200}, 128), 300, 40),
      makeReferenceTest("a capped update norm", makeOptions({24, 5, 50}, 128, 5), 350, 100),
      makeReferenceTest("a large absErrorSum on three words", makeOptions({8, 20, 200}, 2048), 4000, 3),
      // Stochastic rounding adds an error of about a tenth to each gradient of the negatives.
      makeReferenceTest("steps large enough for 8-bit products", makeOptions({100, 5, 50}, 1024), 5000, 300,
                        0.12),
      {"training gives the same bytes on any number of threads", testThreadCountInvariance},
      {"training resumes from any step to the same bytes", testResumeIsExact},
      {"steps grow with the run, up to the largest that keeps quality", testChooseStepSize},
      {"normalizing coordinate 0 sets its size and changes no score", testBiasIsNormalized},
      {"core: the final size of coordinate 0 falls with the amount of training",
       testFinalBiasFallsWithTraining},
      {"training reports divergence", testDivergenceIsReported},
      {"core: models on one subcorpus share its input row map", testInputRowMapIsShared},
      {"core: training rejects a stale or mismatched subcorpus", testSubcorpusMismatchIsRejected},
  };
}

}  // namespace isogloss
