#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "cpu/kernels.h"
#include "search/backend.h"
#include "training/backend.h"

namespace isogloss {

struct DeviceUnderTest {
  // Both are null if this machine has no device of that name.
  std::shared_ptr<TrainingDevice> training;
  std::shared_ptr<SearchDevice> search;
  bool usesFp16;
  const Kernels* kernels;  // null for a GPU
};

// An instruction set, "wide" or "cuda".
DeviceUnderTest createDeviceUnderTest(const std::string& name);

struct TestCase {
  std::string name;
  std::function<void(const DeviceUnderTest&)> run;
};
using TestCases = std::vector<TestCase>;

TestCases getCorpusTests();
TestCases getTrainingTests();
TestCases getSearchTests();
// These need DeviceUnderTest::kernels.
TestCases getQuantizationTests();
// These need a GPU, real or emulated.
TestCases getBatchSourceTests();
// These need the emulated GPU, and are empty in a program without it.
TestCases getScheduleTests();
TestCases getGpuMemoryTests();
TestCases getGpuEngineTests();

inline const std::atomic<bool> neverCancelled{false};

inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::runtime_error("expected that " + message);
}

// NaN fails this comparison.
inline void requireBelow(double value, double limit, const std::string& label) {
  require(value < limit,
          label + " is below " + std::to_string(limit) + ", but it is " + std::to_string(value));
}

// Uniform in 0..1.
inline double sampleUniform(uint64_t key, uint64_t position) {
  return double(hashCounter(key, position) >> 11) * 0x1p-53;
}

// Seeded text in lines, with Zipfian words that share stems and endings.
Corpus generateCorpus(int tokenCount, int wordCount);

// One epoch, with no subwords, no subsampling and seed 0.
inline TrainingOptions makeBasicOptions(Shape shape, int stepSize) {
  TrainingOptions options{};
  options.shape = shape;
  options.epochs = 1;
  options.learningRate = 0.05f;
  options.minCount = 1;
  options.subsampling = 1;
  options.stepSize = stepSize;
  return options;
}

}  // namespace isogloss
