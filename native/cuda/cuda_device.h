// The C++ interface of the CUDA back end. A build without CUDA links without_cuda.cpp instead.
#pragma once

#include <string>
#include <vector>

#include "search/backend.h"
#include "training/backend.h"

namespace isogloss {

struct Gpu {
  std::string name;
  int architecture;  // 90 for sm_90
  double memoryBytes;
  std::string problem;  // empty if the GPU is usable
};

struct GpuQueryResult {
  std::vector<Gpu> gpus;  // indexed by CUDA device id
  std::string problem;    // the reason if `gpus` is empty
};

GpuQueryResult queryGpus();

// Bytes per second, read plus written, of a large device-to-device copy.
double measureBandwidth(int deviceId);

class CudaDevice : public TrainingDevice, public SearchDevice {
 public:
  explicit CudaDevice(int deviceId) : deviceId_(deviceId) {}

  std::unique_ptr<TrainingBackend> startTraining(const TrainingSetup& problem, double hostBytes,
                                                 ThreadPool& pool) override;
  void searchTopK(const SearchInput& search, ThreadPool& pool, const TopKCallback& onTopK) override;

 private:
  [[maybe_unused]] int deviceId_;
};

}  // namespace isogloss
