// The emulation's stream schedules expose races, and the CUDA back end has none under them.
#include <numeric>

#include "cuda/staged_copier.cuh"
#include "gpu_fixture.h"
#include "search/neighbors.h"

namespace isogloss {
namespace {

// These seeds give two streams every pair of policies.
constexpr uint64_t seedCount = 32;

__global__ void copyValue(int* to, const int* from) {
  if (threadIdx.x == 0) *to = *from;
}

// Two streams, and device integers that are initially 1, 2 and 0.
struct TwoStreams {
  ~TwoStreams() { emulation::synchronizeDevice(); }

  void launchCopy(const Stream& stream, const DeviceArray<int>& to, const DeviceArray<int>& from) const {
    stream.launch(copyValue, {1, 1, 32, 0}, to.get(), from.get());
  }
  void orderSecondAfterFirst() const {
    first.record(event);
    second.waitFor(event);
  }
  int readResult(const Stream& stream) const {
    int value;
    stream.copy(&value, result.get(), sizeof value);
    return value;
  }

  Stream first, second;
  Event event = makeEvent();
  PinnedArray<int> pinned = makePinned<int>(1);
  DeviceArray<int> one = first.upload(std::vector{1}), two = first.upload(std::vector{2}),
                   result = first.upload(std::vector{0});
};

// Returns whether its result is correct. It has a race unless `isSynchronized`.
using Program = bool (*)(TwoStreams& gpu, bool isSynchronized);

bool readAfterWrite(TwoStreams& gpu, bool isSynchronized) {
  gpu.launchCopy(gpu.first, gpu.result, gpu.one);
  if (isSynchronized) gpu.orderSecondAfterFirst();
  return gpu.readResult(gpu.second) == 1;
}

bool writeAfterRead(TwoStreams& gpu, bool isSynchronized) {
  gpu.launchCopy(gpu.first, gpu.result, gpu.one);
  if (isSynchronized) gpu.orderSecondAfterFirst();
  gpu.second.zero(gpu.one.get(), sizeof(int));
  return gpu.readResult(gpu.first) == 1;
}

bool reuseStagingBuffer(TwoStreams& gpu, bool isSynchronized) {
  *gpu.pinned = 3;
  gpu.first.copyAsync(gpu.result.get(), gpu.pinned.get(), sizeof(int));
  gpu.first.record(gpu.event);
  if (isSynchronized) checkCuda(cudaEventSynchronize(gpu.event.get()));
  *gpu.pinned = 4;
  return gpu.readResult(gpu.first) == 3;
}

bool readPageableDownload(TwoStreams& gpu, bool isSynchronized) {
  int value = 0;
  gpu.first.copyAsync(&value, gpu.two.get(), sizeof value);
  if (isSynchronized) gpu.first.synchronize();
  const bool isCorrect = value == 2;
  gpu.first.synchronize();
  return isCorrect;
}

bool waitBeforeRecord(TwoStreams& gpu, bool isSynchronized) {
  gpu.orderSecondAfterFirst();
  gpu.launchCopy(gpu.first, gpu.result, gpu.one);
  gpu.first.record(gpu.event);
  if (isSynchronized) gpu.second.waitFor(gpu.event);
  return gpu.readResult(gpu.second) == 1;
}

bool relyOnFree(TwoStreams& gpu, bool isSynchronized) {
  gpu.launchCopy(gpu.first, gpu.result, gpu.one);
  if (isSynchronized) cudaFree(nullptr);
  return gpu.readResult(gpu.second) == 1;
}

void forEachSchedule(uint64_t scheduleCount, const std::function<void()>& run) {
  for (uint64_t seed = 0; seed < scheduleCount; seed++) {
    emulation::setScheduleSeed(seed);
    run();
  }
}

std::vector<bool> collectOutcomes(Program program, bool isSynchronized) {
  std::vector<bool> outcomes;
  forEachSchedule(seedCount, [&] {
    TwoStreams gpu;
    outcomes.push_back(program(gpu, isSynchronized));
  });
  return outcomes;
}

TestCase makeRaceTest(const std::string& name, Program program) {
  return {"stream schedules expose " + name, [=](const DeviceUnderTest&) {
            const std::vector<bool> allCorrect(seedCount, true), outcomes = collectOutcomes(program, false);
            require(collectOutcomes(program, true) == allCorrect,
                    "the synchronized program is always correct");
            require(outcomes != allCorrect, "the racy program is incorrect for some seed");
            require(outcomes != std::vector<bool>(seedCount, false), "the outcome depends on the seed");
            require(outcomes == collectOutcomes(program, false), "each seed reproduces its outcome");
          }};
}

void testTrainingIsScheduleInvariant(const DeviceUnderTest& device) {
  // Over 10 steps, so that the buffers of a group are reused between two reads of the statistics.
  const Fixture fixture(makeOptions({2, 1, 1}, 128), 1400, 12);
  const Weights expected = trainWithThreads(device, fixture, 1);
  forEachSchedule(seedCount, [&] {
    requireSameBytes(expected, trainWithThreads(device, fixture, 1));
    requireSameBytes(expected, trainWithHostSampling(device, fixture));
  });
}

void testUploadIsScheduleInvariant(const DeviceUnderTest&) {
  // 13 MiB, so that the first pinned slot is reused.
  std::vector<uint32_t> values(13 << 18), actual(values.size());
  ThreadPool pool(2, neverCancelled);
  forEachSchedule(4, [&] {
    std::iota(values.begin(), values.end(), values.back());
    const Stream stream;
    const auto onDevice = stream.allocateZeroed<uint32_t>(values.size());
    StagedCopier copier(stream, pool, sizeof(uint32_t));
    copier.waitForKernelStream();
    copier.upload(onDevice.get(), values.size(), 1, [&](size_t i, uint32_t* item) { *item = values[i]; });
    stream.copy(actual.data(), onDevice.get(), sizeof(uint32_t) * values.size());
    require(actual == values, "the device has the uploaded values");
    std::fill(actual.begin(), actual.end(), 0);
    copier.download(onDevice.get(), values.size(), 1,
                    [&](size_t i, const uint32_t* item) { actual[i] = *item; });
    require(actual == values, "the host has the downloaded values");
  });
}

void testSearchIsScheduleInvariant(const DeviceUnderTest& device) {
  constexpr int dim = 4, k = 5, rowCount = 300, queryCount = 3;
  std::vector<float> rows(rowCount * dim);
  for (size_t i = 0; i < rows.size(); i++) rows[i] = float(sampleUniform(3, i) - 0.5);
  const std::vector<uint8_t> isCandidate(rowCount, 1);
  const std::vector<int32_t> excludedRows(queryCount, -1);
  ThreadPool pool(1, neverCancelled);
  const auto runSearch = [&] {
    std::vector<int32_t> neighbors(queryCount * k);
    std::vector<float> scores(neighbors.size());
    findNeighbors(
        {dim, k, rows.data(), rowCount, isCandidate.data(), rows.data(), excludedRows.data(), queryCount},
        *device.search, pool, neighbors.data(), scores.data());
    return std::pair(neighbors, scores);
  };
  const auto expected = runSearch();
  forEachSchedule(seedCount, [&] { require(runSearch() == expected, "the neighbors and scores are equal"); });
}

}  // namespace

TestCases getScheduleTests() {
  return {
      makeRaceTest("a read that does not wait for a write", readAfterWrite),
      makeRaceTest("a write that does not wait for a read", writeAfterRead),
      makeRaceTest("an early reuse of a staging buffer", reuseStagingBuffer),
      makeRaceTest("an early read of a download to pageable memory", readPageableDownload),
      makeRaceTest("a wait for an earlier record of an event", waitBeforeRecord),
      makeRaceTest("a race that cudaFree would hide", relyOnFree),
      {"training gives the same bytes under every stream schedule", testTrainingIsScheduleInvariant},
      {"a large upload gives the same bytes under every stream schedule", testUploadIsScheduleInvariant},
      {"search gives the same bytes under every stream schedule", testSearchIsScheduleInvariant},
  };
}

}  // namespace isogloss
