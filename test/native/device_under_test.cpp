#include "cpu/cpu_device.h"
#include "cuda/cuda_device.h"
#include "test_support.h"

namespace isogloss {

extern const Kernels wideKernels;

DeviceUnderTest createDeviceUnderTest(const std::string& name) {
  const auto wrapDevice = [](auto device, const Kernels* kernels) {
    return DeviceUnderTest{device, device, !kernels, kernels};
  };
  if (name == "wide") return wrapDevice(std::make_shared<CpuDevice>(wideKernels), &wideKernels);
  for (const InstructionSet& set : getInstructionSets()) {
    if (set.name == name) return wrapDevice(std::make_shared<CpuDevice>(*set.kernels), set.kernels);
  }
  const bool hasGpu = name == "cuda" && !queryGpus().gpus.empty();
  return wrapDevice(hasGpu ? std::make_shared<CudaDevice>(0) : nullptr, nullptr);
}

}  // namespace isogloss
