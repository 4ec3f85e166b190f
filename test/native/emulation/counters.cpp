#include "counters.h"

#include <utility>

#include "device_memory.h"
#include "streams.h"

namespace emulation {
namespace {

thread_local Counters* workloadCounters = nullptr;
thread_local KernelCounters* kernelCounters = nullptr;

template <class T>
class ScopedPointer {
 public:
  ScopedPointer(T*& variable, T* value) : variable_(variable), previous_(std::exchange(variable, value)) {}
  ~ScopedPointer() { variable_ = previous_; }

 private:
  T *&variable_, *previous_;
};

bool isCountedAccess(const void* address) {
  KernelCounters* const counters = kernelCounters;
  if (!counters) return false;
  // The linker may resolve the lookup's inline functions to instrumented copies, which would recurse.
  kernelCounters = nullptr;
  const bool isCounted = isDeviceMemory(address);
  kernelCounters = counters;
  return isCounted;
}

}  // namespace

Counters measureWorkload(const std::function<void()>& workload) {
  synchronizeDevice();
  Counters counters;
  const ScopedPointer scope(workloadCounters, &counters);
  workload();
  synchronizeDevice();
  return counters;
}

void countAllocation(size_t bytes) {
  if (!workloadCounters) return;
  workloadCounters->allocationCount++;
  workloadCounters->allocationBytes += bytes;
}

void countSubmission() {
  if (workloadCounters) workloadCounters->submissionCount++;
}

void countMemset(size_t bytes) {
  if (workloadCounters) workloadCounters->memsetBytes += bytes;
}

void countCopy(const void* to, const void* from, size_t bytes) {
  if (!workloadCounters) return;
  const bool toDevice = isDeviceMemory(to), fromDevice = isDeviceMemory(from);
  if (toDevice && fromDevice) workloadCounters->deviceToDeviceBytes += bytes;
  if (toDevice && !fromDevice) workloadCounters->hostToDeviceBytes += bytes;
  if (!toDevice && fromDevice) workloadCounters->deviceToHostBytes += bytes;
}

void countLaunch(const void* kernel, const std::function<void()>& run) {
  const ScopedPointer scope(kernelCounters, workloadCounters ? &workloadCounters->kernels[kernel] : nullptr);
  if (kernelCounters) kernelCounters->launchCount++;
  run();
}

void countLoad(const void* address, size_t bytes) {
  if (isCountedAccess(address)) kernelCounters->loadBytes += bytes;
}

void countStore(const void* address, size_t bytes) {
  if (isCountedAccess(address)) kernelCounters->storeBytes += bytes;
}

void countAtomic(const void* address, size_t bytes) {
  if (!isCountedAccess(address)) return;
  kernelCounters->atomicCount++;
  kernelCounters->atomicBytes += bytes;
}

}  // namespace emulation
