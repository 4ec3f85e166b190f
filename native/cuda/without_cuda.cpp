#include "common/error.h"
#include "cuda/cuda_device.h"

namespace isogloss {

GpuQueryResult queryGpus() {
  return {{},
          "this build of isogloss has no CUDA code (with nvcc on the PATH, run \"npm run build:addon\" in "
          "its directory)"};
}

double measureBandwidth(int) { throw Error("DEVICE_UNAVAILABLE", queryGpus().problem); }

std::unique_ptr<TrainingBackend> CudaDevice::startTraining(const TrainingSetup&, double, ThreadPool&) {
  throw Error("DEVICE_UNAVAILABLE", queryGpus().problem);
}

void CudaDevice::searchTopK(const SearchInput&, ThreadPool&, const TopKCallback&) {
  throw Error("DEVICE_UNAVAILABLE", queryGpus().problem);
}

}  // namespace isogloss
