#include "device_memory.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "environment.h"

namespace emulation {
namespace {

struct Allocation {
  size_t bytes;
  MemoryPool* pool;
};

std::mutex memoryMutex;
// By address, in descending order. Never destroyed, because threads may outlive main().
auto& deviceAllocations = *new std::map<uintptr_t, Allocation, std::greater<>>;
size_t reservedDeviceBytes = 0;

size_t computeFreeBytes() {
  return size_t(std::max(0., getEnvNumber("EMULATED_FREE_BYTES", 4e9) - double(reservedDeviceBytes)));
}

void setReservedBytes(MemoryPool& pool, size_t bytes) {
  reservedDeviceBytes += bytes - pool.reservedBytes;
  pool.reservedBytes = bytes;
}

void releaseUnused(MemoryPool& pool, size_t keptBytes) {
  setReservedBytes(pool, std::clamp(keptBytes, pool.usedBytes, pool.reservedBytes));
}

// Accounts for allocations without a pool: it keeps nothing.
MemoryPool directPool;

}  // namespace

MemoryPool* createPool() { return new MemoryPool; }

MemoryPool getPoolState(const MemoryPool& pool) {
  const std::lock_guard lock(memoryMutex);
  return pool;
}

void setReleaseThreshold(MemoryPool& pool, size_t bytes) {
  const std::lock_guard lock(memoryMutex);
  pool.releaseThreshold = bytes;
}

void trimPool(MemoryPool& pool, size_t keptBytes) {
  const std::lock_guard lock(memoryMutex);
  releaseUnused(pool, keptBytes);
}

size_t getFreeDeviceBytes() {
  const std::lock_guard lock(memoryMutex);
  return computeFreeBytes();
}

void* allocateMemory(MemoryKind kind, size_t bytes, MemoryPool* pool) {
  const std::lock_guard lock(memoryMutex);
  if (!pool) pool = &directPool;
  const bool isDevice = kind == MemoryKind::device;
  if (isDevice && pool->usedBytes + bytes > pool->reservedBytes + computeFreeBytes()) return nullptr;
  if (isDevice && double(bytes) > getEnvNumber("EMULATED_MAX_ALLOCATION", 4e9)) return nullptr;
  void* memory;
  if (posix_memalign(&memory, 256, bytes) != 0) return nullptr;
  memset(memory, 0xFF, bytes);
  if (!isDevice) return memory;
  deviceAllocations[uintptr_t(memory)] = {bytes, pool};
  pool->usedBytes += bytes;
  setReservedBytes(*pool, std::max(pool->usedBytes, pool->reservedBytes));
  return memory;
}

void freeMemory(void* memory) {
  const std::lock_guard lock(memoryMutex);
  if (const auto entry = deviceAllocations.extract(uintptr_t(memory))) {
    const auto [bytes, pool] = entry.mapped();
    memset(memory, 0xFF, bytes);
    // Otherwise the compiler removes the memset before free().
    asm volatile("" : : "r"(memory) : "memory");
    pool->usedBytes -= bytes;
    releaseUnused(*pool, pool->releaseThreshold);
  }
  free(memory);
}

bool isDeviceMemory(const void* address) {
  const std::lock_guard lock(memoryMutex);
  const auto entry = deviceAllocations.lower_bound(uintptr_t(address));
  return entry != deviceAllocations.end() && uintptr_t(address) < entry->first + entry->second.bytes;
}

}  // namespace emulation
