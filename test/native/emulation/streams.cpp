#include "streams.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "common/random.h"
#include "environment.h"
#include "fibers.h"

namespace emulation {
namespace {

// Random delays alone rarely let one stream run far ahead of another, so the extremes are policies too.
enum class Policy { lazy, eager, random, count };

struct Operation {
  StreamPosition dependency;
  std::function<void()> run;
};

}  // namespace

struct Stream : std::enable_shared_from_this<Stream> {
  Policy policy = Policy::lazy;
  std::deque<Operation> pending;
  uint64_t completedCount = 0;
  bool isDestroyed = false;
  std::optional<Graph> capture;

  uint64_t getSubmittedCount() const { return completedCount + pending.size(); }
};

namespace {

struct Scheduler {
  std::mutex mutex;
  std::vector<std::shared_ptr<Stream>> streams;
  uint64_t seed = uint64_t(getEnvNumber("EMULATED_SCHEDULE_SEED", 0)), drawCount = 0;

  uint64_t drawBelow(uint64_t limit) { return isogloss::hashCounter(seed, drawCount++) % limit; }
};

// Never destroyed, because other threads may still use streams while the process exits.
Scheduler& scheduler = *new Scheduler;

// A dependency was submitted before the operation that waits for it, so the recursion has no cycle.
void runUntil(Stream& stream, uint64_t operationCount) {
  while (stream.completedCount < operationCount) {
    const auto& [dependency, run] = stream.pending.front();
    if (dependency.stream) runUntil(*dependency.stream, dependency.operationCount);
    if (run) run();
    stream.pending.pop_front();
    stream.completedCount++;
  }
}

void submitOperation(Stream& target, Operation operation) {
  const std::lock_guard lock(scheduler.mutex);
  if (target.capture) return target.capture->push_back(std::move(operation.run));
  target.pending.push_back(std::move(operation));
  if (target.policy == Policy::eager) runUntil(target, target.getSubmittedCount());
  for (const auto& stream : scheduler.streams) {
    if (stream->policy == Policy::random && scheduler.drawBelow(4) == 0)
      runUntil(*stream, stream->completedCount + scheduler.drawBelow(stream->pending.size() + 1));
  }
}

}  // namespace

void setScheduleSeed(uint64_t seed) {
  const std::lock_guard lock(scheduler.mutex);
  scheduler.seed = seed;
  scheduler.drawCount = 0;
}

Stream* createStream() {
  const std::lock_guard lock(scheduler.mutex);
  Stream* stream = scheduler.streams.emplace_back(std::make_shared<Stream>()).get();
  if (scheduler.seed != 0) stream->policy = Policy(scheduler.drawBelow(uint64_t(Policy::count)));
  return stream;
}

void destroyStream(Stream* stream) {
  const std::lock_guard lock(scheduler.mutex);
  stream->isDestroyed = true;
  auto& streams = scheduler.streams;
  const auto isFinished = [](const auto& other) { return other->isDestroyed && other->pending.empty(); };
  streams.erase(std::remove_if(streams.begin(), streams.end(), isFinished), streams.end());
}

void enqueueOperation(Stream* stream, std::function<void()> operation) {
  submitOperation(*stream, {{}, std::move(operation)});
}

void enqueueWait(Stream* stream, const StreamPosition& dependency) {
  submitOperation(*stream, {dependency, nullptr});
}

StreamPosition getEndPosition(Stream* stream) {
  const std::lock_guard lock(scheduler.mutex);
  if (stream->capture) fail("a stream was synchronized or recorded during its capture");
  return {stream->shared_from_this(), stream->getSubmittedCount()};
}

void beginCapture(Stream* stream) {
  const std::lock_guard lock(scheduler.mutex);
  stream->capture.emplace();
}

bool isCapturing(Stream* stream) {
  const std::lock_guard lock(scheduler.mutex);
  return stream->capture.has_value();
}

Graph endCapture(Stream* stream) {
  const std::lock_guard lock(scheduler.mutex);
  return std::exchange(stream->capture, std::nullopt).value();
}

void synchronizePosition(const StreamPosition& position) {
  const std::lock_guard lock(scheduler.mutex);
  if (position.stream) runUntil(*position.stream, position.operationCount);
}

void synchronizeDevice() {
  const std::lock_guard lock(scheduler.mutex);
  for (const auto& stream : scheduler.streams) runUntil(*stream, stream->getSubmittedCount());
}

}  // namespace emulation
