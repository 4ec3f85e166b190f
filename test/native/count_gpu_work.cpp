// Prints the emulation's counters for fixed training and search workloads. See scripts/count-gpu-work.sh.
#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdio>

#include "counters.h"
#include "cuda/cuda_device.h"
#include "search/neighbors.h"
#include "training_fixture.h"

namespace isogloss {
namespace {

// Without the return type, namespace, template arguments and parameters.
std::string getKernelName(const void* kernel) {
  Dl_info symbol;
  require(dladdr(kernel, &symbol) && symbol.dli_sname, "each kernel has external linkage");
  const std::unique_ptr<char, decltype(&free)> demangled(
      abi::__cxa_demangle(symbol.dli_sname, nullptr, nullptr, nullptr), free);
  const std::string signature = demangled ? demangled.get() : symbol.dli_sname;
  const std::string name = signature.substr(0, signature.find_first_of("<("));
  return name.substr(name.rfind(':') + 1);
}

void printCounters(const emulation::Counters& counters, const char* unit, double unitCount) {
  const auto printKernel = [&](const std::string& name, const emulation::KernelCounters& kernel) {
    printf("  %-24s %12.4g %12.1f %12.1f %12.2f %12.1f\n", name.c_str(), kernel.launchCount / unitCount,
           kernel.loadBytes / unitCount, kernel.storeBytes / unitCount, kernel.atomicCount / unitCount,
           kernel.atomicBytes / unitCount);
  };
  printf("  per %-20s %12s %12s %12s %12s %12s\n", unit, "launches", "load bytes", "store bytes", "atomics",
         "atomic bytes");
  std::map<std::string, emulation::KernelCounters> kernelsByName;
  for (const auto& [address, kernel] : counters.kernels) kernelsByName[getKernelName(address)] = kernel;
  emulation::KernelCounters total;
  for (const auto& [name, kernel] : kernelsByName) {
    printKernel(name, kernel);
    total.launchCount += kernel.launchCount;
    total.loadBytes += kernel.loadBytes;
    total.storeBytes += kernel.storeBytes;
    total.atomicCount += kernel.atomicCount;
    total.atomicBytes += kernel.atomicBytes;
  }
  printKernel("all kernels", total);
  for (const auto& [name, count] : {std::pair{"launch calls", counters.submissionCount},
                                    {"allocations", counters.allocationCount},
                                    {"allocated bytes", counters.allocationBytes},
                                    {"memset bytes", counters.memsetBytes},
                                    {"host-to-device bytes", counters.hostToDeviceBytes},
                                    {"device-to-host bytes", counters.deviceToHostBytes},
                                    {"device-to-device bytes", counters.deviceToDeviceBytes}}) {
    printf("  %-24s %12.9g\n", name, count / unitCount);
  }
}

void reportTraining(const DeviceUnderTest& device, int stepSize, Shape shape, bool hasSubwords) {
  constexpr int tokenCount = 2'000'000, wordCount = 50'000;
  TrainingOptions options = makeBasicOptions(shape, stepSize);
  if (hasSubwords) options.subwords = {3, 6, 2'000'000};
  options.subsampling = 1e-4;
  options.minCount = 5;
  Fixture fixture(options, tokenCount, wordCount);
  printf("Training setup: %d tokens, %zu words, dim %d, ws %d, neg %d, t %g, %s\n", tokenCount,
         size_t(fixture.setup.vocabulary.size()), options.shape.dim, options.shape.window, options.shape.neg,
         options.subsampling, hasSubwords ? "subwords" : "no subwords");
  std::unique_ptr<Trainer> trainer;
  const auto createTrainer = [&] { trainer = fixture.createTrainer(device, fixture.pool); };
  printCounters(emulation::measureWorkload(createTrainer), "model", 1);

  // The first step is atypical: it samples statistics, and raises every running maximum.
  const auto runStep = [&] { require(!trainer->run(0, fixture.pool), "the step is not the last"); };
  runStep();
  printf("\nTraining: the second step, of %d tokens after subsampling\n", stepSize);
  printCounters(emulation::measureWorkload(runStep), "token", stepSize);
}

void reportSearch(CudaDevice& device) {
  constexpr int dim = 100, k = 50, rowCount = 20'000, queryCount = 256;
  std::vector<float> rows(rowCount * dim), scores(queryCount * k);
  for (size_t i = 0; i < rows.size(); i++) rows[i] = float(sampleUniform(3, i) - 0.5);
  const std::vector<uint8_t> isCandidate(rowCount, 1);
  std::vector<int32_t> excludedRows(queryCount, -1), neighbors(scores.size());
  ThreadPool pool(1, neverCancelled);
  const auto runSearch = [&] {
    findNeighbors(
        {dim, k, rows.data(), rowCount, isCandidate.data(), rows.data(), excludedRows.data(), queryCount},
        device, pool, neighbors.data(), scores.data());
  };
  printf("\nSearch: %d queries, %d uniform random rows, dim %d, k %d\n", queryCount, rowCount, dim, k);
  printCounters(emulation::measureWorkload(runSearch), "query", queryCount);
}

}  // namespace
}  // namespace isogloss

int main(int argc, char** argv) {
  const auto getArgument = [&](int index, int fallback) {
    return index < argc ? atoi(argv[index]) : fallback;
  };
  const auto device = std::make_shared<isogloss::CudaDevice>(0);
  isogloss::reportTraining({device, device, true, nullptr}, getArgument(1, 32768),
                           {getArgument(2, 100), 5, getArgument(3, 50)}, getArgument(4, 1));
  isogloss::reportSearch(*device);
}
