// Compares the emulation's counters with counts derived by hand. Prints each mismatch.
#include <iostream>

#include "cuda/ptx.cuh"
#include "cuda/runtime.cuh"

namespace isogloss {
namespace {

constexpr int blockCount = 2, blockThreads = 64, threadCount = blockCount * blockThreads;

struct Record {
  uint8_t byte;
  uint16_t half;
  uint32_t word;
  unsigned long long sum;
  float4 source, destination;
  struct {
    float values[3];
  } triple, tripleCopy;
};

__device__ Record& getRecord(Record* records) { return records[blockIdx.x * blockThreads + threadIdx.x]; }

// Each thread loads and stores 1 + 2 + 4 + 8 + 16 + 12 bytes.
constexpr int plainAccessBytes = 43;
__global__ void accessEachWidth(Record* records) {
  Record& record = getRecord(records);
  record.byte++;
  record.half++;
  record.word++;
  record.sum++;
  record.destination = record.source;
  record.tripleCopy = record.triple;
}

// In global memory, each thread loads 16 bytes and does atomics of 8 and 4 bytes.
__global__ void accessThroughSharedMemory(Record* records) {
  float4* shared = reinterpret_cast<float4*>(getSharedMemory()) + threadIdx.x;
  copyAsync(shared, &getRecord(records).source);
  waitForCopies();
  shared->y = shared->x + 1;
  atomicAdd(&shared->y, 1.f);
  atomicAdd(&records->sum, 1ull);
  atomicMax(&records->word, uint32_t(shared->y));
}

void runWorkload() {
  const Stream stream;
  const auto pinned = makePinned<Record>(3);
  const auto records = stream.upload(std::vector<Record>(threadCount));
  stream.zero(records.get(), threadCount * sizeof(Record));
  for (int i = 0; i < 3; i++) stream.launch(accessEachWidth, {blockCount, 1, blockThreads, 0}, records.get());
  stream.launch(accessThroughSharedMemory, {blockCount, 1, blockThreads, blockThreads * sizeof(float4)},
                records.get());
  stream.copy(records.get(), records.get() + 5, 5 * sizeof(Record));
  stream.copy(pinned.get(), records.get(), 2 * sizeof(Record));
  stream.copy(pinned.get() + 2, pinned.get(), sizeof(Record));
}

int countMismatches() {
  runWorkload();  // Work outside measureWorkload() must not count.
  emulation::Counters counters = emulation::measureWorkload(runWorkload);
  int mismatchCount = 0;
  const auto compareCount = [&](const std::string& name, uint64_t actual, uint64_t expected) {
    if (actual == expected) return;
    std::cerr << name << " is " << actual << ", expected " << expected << "\n";
    mismatchCount++;
  };
  const auto compareKernel = [&](const std::string& name, void (*kernel)(Record*),
                                 emulation::KernelCounters expected) {
    const emulation::KernelCounters& actual = counters.kernels[reinterpret_cast<const void*>(kernel)];
    compareCount(name + ".launchCount", actual.launchCount, expected.launchCount);
    compareCount(name + ".loadBytes", actual.loadBytes, expected.loadBytes);
    compareCount(name + ".storeBytes", actual.storeBytes, expected.storeBytes);
    compareCount(name + ".atomicCount", actual.atomicCount, expected.atomicCount);
    compareCount(name + ".atomicBytes", actual.atomicBytes, expected.atomicBytes);
  };
  compareCount("kernels.size()", counters.kernels.size(), 2);
  compareKernel("accessEachWidth", accessEachWidth,
                {3, 3 * threadCount * plainAccessBytes, 3 * threadCount * plainAccessBytes, 0, 0});
  compareKernel("accessThroughSharedMemory", accessThroughSharedMemory,
                {1, 16 * threadCount, 0, 2 * threadCount, 12 * threadCount});
  // The pinned array of the first run is reused.
  compareCount("allocationCount", counters.allocationCount, 1);
  compareCount("allocationBytes", counters.allocationBytes, threadCount * sizeof(Record));
  compareCount("memsetBytes", counters.memsetBytes, threadCount * sizeof(Record));
  compareCount("hostToDeviceBytes", counters.hostToDeviceBytes, threadCount * sizeof(Record));
  compareCount("deviceToHostBytes", counters.deviceToHostBytes, 2 * sizeof(Record));
  compareCount("deviceToDeviceBytes", counters.deviceToDeviceBytes, 5 * sizeof(Record));
  return mismatchCount;
}

}  // namespace
}  // namespace isogloss

int main() { return isogloss::countMismatches() > 0; }
