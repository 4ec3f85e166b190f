#include "test_support.h"

namespace isogloss {

TestCases getScheduleTests() { return {}; }
TestCases getGpuMemoryTests() { return {}; }
TestCases getGpuEngineTests() { return {}; }

}  // namespace isogloss
