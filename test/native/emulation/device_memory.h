// The allocations of device memory and pinned memory. Every function is thread-safe.
#pragma once

#include <cstddef>

namespace emulation {

enum class MemoryKind { device, pinned };

// Only a pool's sizes are modeled: it does not reuse addresses.
struct MemoryPool {
  size_t usedBytes = 0, reservedBytes = 0, releaseThreshold = 0;
};

MemoryPool* createPool();
MemoryPool getPoolState(const MemoryPool& pool);
void setReleaseThreshold(MemoryPool& pool, size_t bytes);
void trimPool(MemoryPool& pool, size_t keptBytes);

// EMULATED_FREE_BYTES, less the allocated memory and the memory that pools reserve.
size_t getFreeDeviceBytes();

// Returns null on failure. The bytes are 0xFF, which exposes uninitialized reads.
void* allocateMemory(MemoryKind kind, size_t bytes, MemoryPool* pool);
// Overwrites the bytes with 0xFF, which exposes reads after the free.
void freeMemory(void* memory);
bool isDeviceMemory(const void* address);

}  // namespace emulation
