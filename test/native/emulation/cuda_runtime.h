// A host emulation of the CUDA API that isogloss uses, by default with the limits of sm_75, the lowest
// supported. EMULATED_GPUS, EMULATED_DRIVER, EMULATED_ARCHITECTURE and EMULATED_FREE_BYTES override the
// defaults. EMULATED_MEMORY_POOLS=0 makes the device report no support for memory pools.
// EMULATED_MAX_ALLOCATION fails any larger device allocation, however many bytes are free.
// EMULATED_LAUNCH_ERROR is the status of every launch. EMULATED_REJECT_SPIN_WAITS fails any spin wait.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "counters.h"
#include "device_memory.h"
#include "environment.h"
#include "fibers.h"
#include "streams.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define CUDART_VERSION 13000

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(8) uint2 {
  uint32_t x, y;
};
struct alignas(16) ulonglong2 {
  unsigned long long x, y;
};

namespace emulation {

template <class To, class From>
To bitCast(const From& from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace emulation

// ---- Device functions

inline float __fdividef(float a, float b) { return a / b; }
#define __expf expf
#define __ffs __builtin_ffs
inline uint32_t __float_as_uint(float value) { return emulation::bitCast<uint32_t>(value); }
inline float __uint_as_float(uint32_t bits) { return emulation::bitCast<float>(bits); }
inline unsigned long long __float2ull_rn(float value) { return value > 0 ? llrintf(value) : 0; }

// Not instrumented, so that an atomic does not also count as a load and a store.
template <class T>
__attribute__((no_sanitize("thread"))) T atomicAdd(T* target, T value) {
  emulation::countAtomic(target, sizeof value);
  return (*target += value) - value;
}
__attribute__((no_sanitize("thread"))) inline void atomicMax(uint32_t* target, uint32_t value) {
  emulation::countAtomic(target, sizeof value);
  *target = *target < value ? value : *target;
}

inline void __syncthreads() { emulation::blockBarrier(); }
inline void __syncwarp() {
  emulation::warpCollective("", 0, [](emulation::LaneBuffer(&)[32]) {});
}

template <class T>
T __shfl_sync(unsigned, T value, int sourceLane) {
  struct Request {
    T received, value;
    int sourceLane;
  } request{value, value, sourceLane};
  return emulation::bitCast<T>(
      emulation::warpCollective(&request, sizeof request, [](emulation::LaneBuffer(&lanes)[32]) {
        for (auto& lane : lanes) {
          const T received =
              emulation::bitCast<Request>(lanes[emulation::bitCast<Request>(lane).sourceLane % 32]).value;
          memcpy(&lane, &received, sizeof received);
        }
      }));
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int distance) {
  const int lane = threadIdx.x % 32;
  return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int distance) {
  return __shfl_sync(mask, value, int(threadIdx.x % 32) ^ distance);
}
inline uint32_t __ballot_sync(unsigned, bool vote) {
  return emulation::bitCast<uint32_t>(
      emulation::warpCollective(&vote, sizeof vote, [](emulation::LaneBuffer(&lanes)[32]) {
        uint32_t votes = 0;
        for (int lane = 0; lane < 32; lane++)
          votes |= uint32_t(emulation::bitCast<bool>(lanes[lane])) << lane;
        for (auto& lane : lanes) memcpy(&lane, &votes, sizeof votes);
      }));
}
inline bool __any_sync(unsigned mask, bool vote) { return __ballot_sync(mask, vote) != 0; }

// ---- The runtime. Launches, copies and memsets are asynchronous: see streams.h.

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorECCUncorrectable = 214,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorContained = 226,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchTimeout = 702,
  cudaErrorAssert = 710,
  cudaErrorHardwareStackError = 714,
  cudaErrorIllegalInstruction = 715,
  cudaErrorMisalignedAddress = 716,
  cudaErrorInvalidAddressSpace = 717,
  cudaErrorInvalidPc = 718,
  cudaErrorLaunchFailure = 719,
  cudaErrorMpsClientTerminated = 810
};
constexpr unsigned cudaEventBlockingSync = 1, cudaEventDisableTiming = 2;
enum { cudaStreamNonBlocking, cudaMemcpyDefault, cudaStreamCaptureModeThreadLocal };
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrMemoryPoolsSupported,
  cudaDevAttrMaxSharedMemoryPerBlockOptin
};
using cudaGraph_t = emulation::Graph*;
using cudaGraphExec_t = emulation::Graph*;
enum { cudaMemAllocationTypePinned = 1, cudaMemLocationTypeDevice = 1 };
enum { cudaMemPoolAttrReleaseThreshold, cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrUsedMemCurrent };
using cudaMemPool_t = emulation::MemoryPool*;
struct cudaMemPoolProps {
  int allocType;
  struct {
    int type, id;
  } location;
};
enum { cudaFuncAttributeMaxDynamicSharedMemorySize };
using cudaStream_t = emulation::Stream*;
struct EmulatedEvent {
  unsigned flags;
  emulation::StreamPosition position;
};
using cudaEvent_t = EmulatedEvent*;

struct cudaDeviceProp {
  const char* name;
  int major, minor;
  size_t totalGlobalMem;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
};

template <class T, class Value>
cudaError_t writeResult(T* out, Value value) {
  *out = T(value);
  return cudaSuccess;
}
inline cudaError_t succeedIf(bool valid) { return valid ? cudaSuccess : cudaErrorInvalidValue; }

inline const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorInvalidValue ? "invalid argument" : "emulated error";
}
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDriverGetVersion(int* version) {
  return writeResult(version, emulation::getEnvNumber("EMULATED_DRIVER", 13000));
}
inline cudaError_t cudaGetDeviceCount(int* count) {
  return writeResult(count, emulation::getEnvNumber("EMULATED_GPUS", 1));
}
inline thread_local int emulatedCurrentDevice = 0;
inline cudaError_t cudaSetDevice(int device) {
  if (device >= emulation::getEnvNumber("EMULATED_GPUS", 1)) return cudaErrorInvalidValue;
  return writeResult(&emulatedCurrentDevice, device);
}
inline cudaError_t cudaGetDevice(int* device) { return writeResult(device, emulatedCurrentDevice); }
inline size_t getEmulatedSharedBytes() {
  return emulation::getEnvNumber("EMULATED_ARCHITECTURE", 75) >= 80 ? 99 << 10 : 64 << 10;
}
inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  if (attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin)
    return writeResult(value, getEmulatedSharedBytes());
  const bool isPoolSupport = attribute == cudaDevAttrMemoryPoolsSupported;
  return writeResult(value, isPoolSupport ? emulation::getEnvNumber("EMULATED_MEMORY_POOLS", 1) : 1);
}
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  const int architecture = int(emulation::getEnvNumber("EMULATED_ARCHITECTURE", 75));
  return writeResult(properties,
                     cudaDeviceProp{"emulated GPU", architecture / 10, architecture % 10, size_t(4e9)});
}
inline cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *total = size_t(4e9);
  return writeResult(free, emulation::getFreeDeviceBytes());
}

inline cudaError_t allocateAs(emulation::MemoryKind kind, void** memory, size_t bytes,
                              cudaMemPool_t pool = nullptr) {
  emulation::countAllocation(bytes);
  *memory = emulation::allocateMemory(kind, bytes, pool);
  return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}
inline cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return allocateAs(emulation::MemoryKind::device, memory, bytes);
}
inline cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return allocateAs(emulation::MemoryKind::pinned, memory, bytes);
}
// The driver synchronizes implicitly, so pending operations never see freed memory.
inline void cudaFree(void* memory) {
  emulation::synchronizeDevice();
  emulation::freeMemory(memory);
}
inline void cudaFreeHost(void* memory) { cudaFree(memory); }

inline cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  if (!emulation::getEnvNumber("EMULATED_MEMORY_POOLS", 1)) return cudaErrorInvalidValue;
  return writeResult(pool, emulation::createPool());
}
inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, int attribute, void* value) {
  emulation::setReleaseThreshold(*pool, *static_cast<uint64_t*>(value));
  return succeedIf(attribute == cudaMemPoolAttrReleaseThreshold);
}
inline cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, int attribute, void* value) {
  const emulation::MemoryPool state = emulation::getPoolState(*pool);
  return writeResult(static_cast<uint64_t*>(value),
                     attribute == cudaMemPoolAttrUsedMemCurrent ? state.usedBytes : state.reservedBytes);
}
inline void cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) { emulation::trimPool(*pool, bytes); }
inline cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t) {
  return allocateAs(emulation::MemoryKind::device, memory, bytes, pool);
}
inline void cudaFreeAsync(void* memory, cudaStream_t stream) {
  emulation::enqueueOperation(stream, [=] { emulation::freeMemory(memory); });
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, int) {
  return writeResult(stream, emulation::createStream());
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  emulation::synchronizePosition(emulation::getEndPosition(stream));
  return cudaSuccess;
}
inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, int) {
  emulation::enqueueWait(stream, event->position);
  return cudaSuccess;
}
inline void cudaStreamDestroy(cudaStream_t stream) { emulation::destroyStream(stream); }

inline cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  emulation::countMemset(bytes);
  emulation::enqueueOperation(stream, [=] { memset(memory, value, bytes); });
  return cudaSuccess;
}
// CUDA guarantees synchronous behavior only from host to host. A copy of pageable memory "might be"
// synchronous, so it is deferred like a copy of pinned memory.
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, int, cudaStream_t stream) {
  emulation::countCopy(to, from, bytes);
  emulation::enqueueOperation(stream, [=] { memcpy(to, from, bytes); });
  const bool isHostToHost = !emulation::isDeviceMemory(to) && !emulation::isDeviceMemory(from);
  return isHostToHost ? cudaStreamSynchronize(stream) : cudaSuccess;
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return writeResult(event, new EmulatedEvent{flags, {}});
}
inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return writeResult(&event->position, emulation::getEndPosition(stream));
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  emulation::synchronizePosition(event->position);
  return succeedIf((event->flags & cudaEventBlockingSync) || !getenv("EMULATED_REJECT_SPIN_WAITS"));
}
inline void cudaEventDestroy(cudaEvent_t event) { delete event; }

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int) {
  emulation::beginCapture(stream);
  return cudaSuccess;
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return writeResult(graph, new emulation::Graph(emulation::endCapture(stream)));
}
inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, int) {
  return writeResult(executable, new emulation::Graph(*graph));
}
inline cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  emulation::countSubmission();
  for (const auto& operation : *graph) emulation::enqueueOperation(stream, operation);
  return cudaSuccess;
}
inline void cudaGraphDestroy(cudaGraph_t graph) { delete graph; }
inline void cudaGraphExecDestroy(cudaGraphExec_t graph) { delete graph; }

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel, int, size_t sharedBytes) {
  return succeedIf(sharedBytes <= getEmulatedSharedBytes());
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments... arguments) {
  if (const int status = int(emulation::getEnvNumber("EMULATED_LAUNCH_ERROR", 0))) return cudaError_t(status);
  const auto [grid, block, sharedBytes, stream] = *config;
  if (grid.x == 0 || grid.y == 0 || grid.y > 65535 || block.x > 1024 ||
      sharedBytes > getEmulatedSharedBytes()) {
    return cudaErrorInvalidValue;
  }
  if (!emulation::isCapturing(stream)) emulation::countSubmission();
  emulation::enqueueOperation(stream, [config = *config, kernel, arguments...] {
    emulation::countLaunch(reinterpret_cast<const void*>(kernel), [&] {
      emulation::launch(config.gridDim, config.blockDim.x, config.dynamicSmemBytes,
                        [&] { kernel(arguments...); });
    });
  });
  return cudaSuccess;
}
