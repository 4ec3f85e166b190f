// The device's memory pool and the pinned cache, on the emulated GPU.
#include "cuda/cuda_device.h"
#include "gpu_fixture.h"

namespace isogloss {
namespace {

void testPooledMemoryIsFree(const DeviceUnderTest&) {
  constexpr size_t bytes = 80'000'000;
  const emulation::ScopedEnvNumber capacity("EMULATED_FREE_BYTES", 1e8);
  {
    const Stream stream;
    auto array = stream.allocate<char>(bytes);
    require(captureErrorCode([] { requireGpuMemory(bytes); }) == "OUT_OF_MEMORY", "used memory is not free");
    require(captureErrorCode([&] { stream.allocate<char>(bytes); }) == "OUT_OF_MEMORY",
            "an allocation beyond the capacity fails");
    array.reset();
    stream.synchronize();
    require(emulation::getFreeDeviceBytes() < bytes, "the pool keeps the memory while a stream exists");
    require(captureErrorCode([] { requireGpuMemory(bytes); }).empty(), "pooled memory is free");
  }
  requireBelow(1e8 - double(emulation::getFreeDeviceBytes()), 4e9 * DeviceContext::idleFraction + 1,
               "the memory of an idle pool");
}

void testArrayOutlivesStream(const DeviceUnderTest&) {
  const double freeBytes = DeviceContext::getCurrent().getFreeBytes();
  auto array = Stream().upload(std::vector{5});
  int value = 0;
  Stream().copy(&value, array.get(), sizeof value);
  require(value == 5, "the array keeps its value");
  array.reset();
  require(DeviceContext::getCurrent().getFreeBytes() == freeBytes, "the array is freed");
}

void testPinnedMemoryIsReused(const DeviceUnderTest&) {
  const auto countAllocations = [](size_t bytes) {
    makePinned<char>(bytes);
    return emulation::measureWorkload([&] { makePinned<char>(bytes); }).allocationCount;
  };
  require(countAllocations(1000) == 0, "a freed array is reused");
  require(countAllocations(PinnedCache::maxCachedBytes + 1) == 1, "an array above the limit is not kept");
}

void testTrainingWithoutPools(const DeviceUnderTest& device) {
  const Fixture fixture(makeOptions({2, 1, 1}, 128), 300, 12);
  const Weights expected = trainWithThreads(device, fixture, 1);
  // A device's context is created once, so this needs a device that no other test uses.
  const emulation::ScopedEnvNumber gpuCount("EMULATED_GPUS", 2), poolSupport("EMULATED_MEMORY_POOLS", 0);
  const size_t freeBytes = emulation::getFreeDeviceBytes();
  const auto second = std::make_shared<CudaDevice>(1);
  const Weights actual = trainWithThreads({second, second, true, nullptr}, fixture, 1);
  checkCuda(cudaSetDevice(0));
  requireSameBytes(expected, actual);
  require(emulation::getFreeDeviceBytes() == freeBytes, "all memory is returned to the driver");
}

}  // namespace

TestCases getGpuMemoryTests() {
  return {
      {"pooled GPU memory counts as free, and an idle pool shrinks", testPooledMemoryIsFree},
      {"a device array may outlive its stream", testArrayOutlivesStream},
      {"pinned memory is reused up to a limit", testPinnedMemoryIsReused},
      {"training gives the same bytes without memory pools", testTrainingWithoutPools},
  };
}

}  // namespace isogloss
