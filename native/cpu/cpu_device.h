#pragma once

#include <string>
#include <vector>

#include "cpu/kernels.h"
#include "search/backend.h"
#include "training/backend.h"

namespace isogloss {

struct InstructionSet {
  std::string name;
  const Kernels* kernels;
};

// The instruction sets that this CPU supports, fastest first.
std::vector<InstructionSet> getInstructionSets();

class CpuDevice : public TrainingDevice, public SearchDevice {
 public:
  explicit CpuDevice(const Kernels& kernels) : kernels_(kernels) {}

  std::unique_ptr<TrainingBackend> startTraining(const TrainingSetup& setup, double hostBytes,
                                                 ThreadPool& pool) override;
  void searchTopK(const SearchInput& search, ThreadPool& pool, const TopKCallback& onTopK) override;

 private:
  const Kernels& kernels_;
};

}  // namespace isogloss
