// RAII types for CUDA resources, and exceptions for CUDA errors.
#pragma once

#include <cuda_runtime.h>

#include <exception>
#include <memory>
#include <type_traits>
#include <vector>

#include "cuda/device_context.cuh"

namespace isogloss {

inline void requireGpuMemory(double bytes) {
  const double freeBytes = DeviceContext::getCurrent().getFreeBytes();
  if (bytes > freeBytes) throw makeOutOfMemoryError("the GPU's memory", bytes, freeBytes);
}

template <auto release>
struct ResourceDeleter {
  template <class T>
  void operator()(T* resource) const {
    release(resource);
  }
};

// A CUDA stream, shared by a Stream and the arrays that it allocated.
struct StreamHandle {
  StreamHandle() {
    checkCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    context.registerStream();
  }
  StreamHandle(const StreamHandle&) = delete;
  ~StreamHandle() {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    context.unregisterStream();
  }

  DeviceContext& context = DeviceContext::getCurrent();
  cudaStream_t stream;
};

struct DeviceDeleter {
  void operator()(void* memory) {
    handle->context.release(memory, handle->stream);
    handle.reset();
  }
  std::shared_ptr<const StreamHandle> handle;
};

struct PinnedDeleter {
  void operator()(void* memory) const { PinnedCache::getInstance().release(memory, bytes); }
  size_t bytes;
};

// Allocated and freed in the order of the allocating stream, which it may outlive. Another stream must wait
// for that stream before its first access, and complete its last access before the array is destroyed.
template <class T>
using DeviceArray = std::unique_ptr<T, DeviceDeleter>;
// Reused without synchronization, so every copy must be complete before the array is destroyed.
template <class T>
using PinnedArray = std::unique_ptr<T, PinnedDeleter>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, ResourceDeleter<cudaEventDestroy>>;
using Graph = std::unique_ptr<std::remove_pointer_t<cudaGraphExec_t>, ResourceDeleter<cudaGraphExecDestroy>>;

template <class T>
PinnedArray<T> makePinned(size_t count) {
  const size_t bytes = count * sizeof(T);
  return PinnedArray<T>(static_cast<T*>(PinnedCache::getInstance().allocate(bytes)), PinnedDeleter{bytes});
}

inline Event makeEvent(unsigned flags = 0) {
  cudaEvent_t event;
  checkCuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | flags));
  return Event(event);
}

// For long waits: a host thread sleeps on this event, where by default it would spin on a core.
inline Event makeBlockingEvent() { return makeEvent(cudaEventBlockingSync); }

struct LaunchConfig {
  size_t blocksX, blocksY;
  int threadCount, sharedBytes;
};

// A non-blocking stream, independent of other jobs on the same GPU.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  ~Stream() { synchronizeNoThrow(); }

  // For destructors, which cannot report a failure.
  void synchronizeNoThrow() const { cudaStreamSynchronize(stream_); }

  void synchronize() const { checkCuda(cudaStreamSynchronize(stream_)); }
  // Like synchronize(), but the thread sleeps instead of spinning.
  void sleepUntilIdle() const {
    const Event event = makeBlockingEvent();
    record(event);
    checkCuda(cudaEventSynchronize(event.get()));
  }
  void record(const Event& event) const { checkCuda(cudaEventRecord(event.get(), stream_)); }
  void waitFor(const Event& event) const { checkCuda(cudaStreamWaitEvent(stream_, event.get(), 0)); }
  void zero(void* memory, size_t bytes) const { checkCuda(cudaMemsetAsync(memory, 0, bytes, stream_)); }

  void copyAsync(void* to, const void* from, size_t bytes) const {
    checkCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }
  void copy(void* to, const void* from, size_t bytes) const {
    copyAsync(to, from, bytes);
    synchronize();
  }

  // The values are indeterminate.
  template <class T>
  DeviceArray<T> allocate(size_t count) const {
    void* memory = handle_->context.allocate(count * sizeof(T), stream_);
    return DeviceArray<T>(static_cast<T*>(memory), DeviceDeleter{handle_});
  }

  template <class T>
  DeviceArray<T> allocateZeroed(size_t count) const {
    DeviceArray<T> array = allocate<T>(count);
    zero(array.get(), count * sizeof(T));
    return array;
  }

  template <class T>
  DeviceArray<T> upload(const T* values, size_t count) const {
    DeviceArray<T> array = allocate<T>(count);
    copy(array.get(), values, count * sizeof(T));
    return array;
  }
  template <class T>
  DeviceArray<T> upload(const std::vector<T>& values) const {
    return upload(values.data(), values.size());
  }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), LaunchConfig launchConfig, Arguments... arguments) const {
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(unsigned(launchConfig.blocksX), unsigned(launchConfig.blocksY));
    config.blockDim = dim3(launchConfig.threadCount);
    config.dynamicSmemBytes = launchConfig.sharedBytes;
    config.stream = stream_;
    checkCuda(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

  // Records the launches of `enqueue` without running them. Other threads may use CUDA meanwhile, but must
  // not destroy an array of this stream.
  template <class Enqueue>
  Graph capture(Enqueue enqueue) const {
    checkCuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    std::exception_ptr exception;
    try {
      enqueue();
    } catch (...) {
      exception = std::current_exception();
    }
    cudaGraph_t nodes = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_, &nodes);
    const std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, ResourceDeleter<cudaGraphDestroy>> owner(nodes);
    if (exception) std::rethrow_exception(exception);
    checkCuda(status);
    cudaGraphExec_t graph = nullptr;
    checkCuda(cudaGraphInstantiateWithFlags(&graph, nodes, 0));
    return Graph(graph);
  }

  void launch(const Graph& graph) const { checkCuda(cudaGraphLaunch(graph.get(), stream_)); }

 private:
  const std::shared_ptr<const StreamHandle> handle_ = std::make_shared<StreamHandle>();
  const cudaStream_t stream_ = handle_->stream;
};

// A kernel must opt in to more than 48 KB of shared memory.
template <class Kernel>
Kernel enableSharedMemory(Kernel kernel, int bytes) {
  checkCuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return kernel;
}

inline int getDeviceAttribute(int device, cudaDeviceAttr attribute) {
  int value = 0;
  checkCuda(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

inline int getSmCount(int device) { return getDeviceAttribute(device, cudaDevAttrMultiProcessorCount); }
inline int getMaxSharedBytes(int device) {
  return getDeviceAttribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

}  // namespace isogloss
