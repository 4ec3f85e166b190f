// Counts the work that the emulated GPU does for one host thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

namespace emulation {

// Global memory only, as each GPU thread requests it: there is no model of coalescing or caches. Plain loads
// and stores are counted only in sources that are instrumented for access_callbacks.cpp.
struct KernelCounters {
  uint64_t launchCount = 0, loadBytes = 0, storeBytes = 0, atomicCount = 0, atomicBytes = 0;
};

struct Counters {
  std::map<const void*, KernelCounters> kernels;  // by the address of the kernel
  uint64_t submissionCount = 0;                   // host calls that launch a kernel or a graph
  uint64_t allocationCount = 0, allocationBytes = 0, memsetBytes = 0;
  uint64_t hostToDeviceBytes = 0, deviceToHostBytes = 0, deviceToDeviceBytes = 0;
};

// Returns the counters of the operations that `workload` submits. No other thread may use the GPU meanwhile.
Counters measureWorkload(const std::function<void()>& workload);

// These do nothing outside measureWorkload().
void countAllocation(size_t bytes);
void countSubmission();
void countMemset(size_t bytes);
void countCopy(const void* to, const void* from, size_t bytes);
// Attributes the accesses of `run` to `kernel`.
void countLaunch(const void* kernel, const std::function<void()>& run);

// These do nothing outside countLaunch(), or if `address` is not in device memory.
void countLoad(const void* address, size_t bytes);
void countStore(const void* address, size_t bytes);
void countAtomic(const void* address, size_t bytes);

}  // namespace emulation
