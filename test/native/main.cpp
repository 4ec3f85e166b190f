// Usage: check_gpu                 lists the tests
//        check_gpu DEVICE [TEST]   runs all of them, or one
#include <iostream>

#include "test_support.h"

int main(int argc, char** argv) {
  using namespace isogloss;
  const DeviceUnderTest device = argc > 1 ? createDeviceUnderTest(argv[1]) : DeviceUnderTest{};
  if (argc > 1 && !device.training) {
    std::cerr << "There is no device " << argv[1] << " here.\n";
    return 2;
  }
  int passedCount = 0, failedCount = 0;
  std::vector<TestCases> suites{getCorpusTests(), getTrainingTests(), getSearchTests()};
  if (argc == 1 || std::string(argv[1]) == "cuda")
    suites.insert(suites.end(),
                  {getBatchSourceTests(), getScheduleTests(), getGpuMemoryTests(), getGpuEngineTests()});
  if (argc == 1 || device.kernels) suites.push_back(getQuantizationTests());
  for (const TestCases& testCases : suites) {
    for (const TestCase& testCase : testCases) {
      if (argc == 1) std::cout << testCase.name << "\n";
      if (argc == 1 || (argc > 2 && testCase.name != argv[2])) continue;
      try {
        testCase.run(device);
        passedCount++;
      } catch (const std::exception& error) {
        std::cerr << testCase.name << ": " << error.what() << "\n";
        failedCount++;
      }
    }
  }
  if (argc == 1) return 0;
  std::cout << argv[1] << ": " << passedCount << " passed, " << failedCount << " failed\n";
  return failedCount > 0 || passedCount == 0;
}
