// The memory that a process keeps between jobs. cudaFree and cudaFreeHost wait for every stream of the
// device, so without it each job that ends would stall the others.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <map>
#include <mutex>

#include "common/portable.h"
#include "cuda/errors.cuh"

namespace isogloss {

// One device's memory pool. It is never destroyed, because jobs may outlive main(). Thread-safe.
class DeviceContext {
 public:
  // The pool keeps freed memory up to these fractions of the device's: while a stream exists, and otherwise.
  static constexpr double busyFraction = 1. / 4, idleFraction = 1. / 64;

  static DeviceContext& getCurrent() {
    static std::mutex mutex;
    static auto& contexts = *new std::map<int, DeviceContext>;
    int device = 0;
    checkCuda(cudaGetDevice(&device));
    const std::lock_guard lock(mutex);
    return contexts.try_emplace(device, device).first->second;
  }

  explicit DeviceContext(int device) {
    size_t freeBytes = 0;
    checkCuda(cudaMemGetInfo(&freeBytes, &totalBytes_));
    int supportsPools = 0;
    checkCuda(cudaDeviceGetAttribute(&supportsPools, cudaDevAttrMemoryPoolsSupported, device));
    if (!supportsPools) return;
    // Not the default pool, whose settings other libraries in the process share.
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    checkCuda(cudaMemPoolCreate(&pool_, &properties));
    uint64_t threshold = uint64_t(busyFraction * double(totalBytes_));
    checkCuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold));
  }

  void* allocate(size_t bytes, cudaStream_t stream) const {
    void* memory = nullptr;
    if (bytes == 0) return memory;
    checkCuda(pool_ ? cudaMallocFromPoolAsync(&memory, bytes, pool_, stream) : cudaMalloc(&memory, bytes));
    return memory;
  }

  void release(void* memory, cudaStream_t stream) const {
    if (pool_) {
      cudaFreeAsync(memory, stream);
    } else {
      cudaFree(memory);
    }
  }

  double getTotalBytes() const { return double(totalBytes_); }

  // Includes the pool's unused memory, which the driver reports as allocated. The device must be current.
  double getFreeBytes() const {
    size_t freeBytes = 0, totalBytes = 0;
    checkCuda(cudaMemGetInfo(&freeBytes, &totalBytes));
    if (!pool_) return double(freeBytes);
    uint64_t reservedBytes = 0, usedBytes = 0;
    checkCuda(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reservedBytes));
    checkCuda(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &usedBytes));
    return double(freeBytes) + maxValue(0., double(reservedBytes) - double(usedBytes));
  }

  void registerStream() {
    const std::lock_guard lock(mutex_);
    streamCount_++;
  }

  // The stream must be synchronized, so that its frees are complete.
  void unregisterStream() {
    const std::lock_guard lock(mutex_);
    if (--streamCount_ == 0 && pool_) cudaMemPoolTrimTo(pool_, size_t(idleFraction * double(totalBytes_)));
  }

 private:
  cudaMemPool_t pool_ = nullptr;  // null if the device does not support pools
  size_t totalBytes_ = 0;
  std::mutex mutex_;
  int streamCount_ = 0;
};

// Freed pinned host memory, for every device. It is never destroyed. Thread-safe.
class PinnedCache {
 public:
  static constexpr size_t maxCachedBytes = 128 << 20;

  static PinnedCache& getInstance() {
    static PinnedCache& cache = *new PinnedCache;
    return cache;
  }

  void* allocate(size_t bytes) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto block = blocksBySize_.extract(bytes)) {
        cachedBytes_ -= bytes;
        return block.mapped();
      }
    }
    void* memory = nullptr;
    checkCuda(cudaMallocHost(&memory, bytes));
    return memory;
  }

  void release(void* memory, size_t bytes) {
    {
      const std::lock_guard lock(mutex_);
      if (cachedBytes_ + bytes <= maxCachedBytes) {
        blocksBySize_.emplace(bytes, memory);
        cachedBytes_ += bytes;
        return;
      }
    }
    cudaFreeHost(memory);
  }

 private:
  std::mutex mutex_;
  std::multimap<size_t, void*> blocksBySize_;
  size_t cachedBytes_ = 0;
};

}  // namespace isogloss
