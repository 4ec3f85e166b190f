// Asynchronous streams. An operation is queued, and runs at some time between its submission and the first
// synchronization that depends on it. Operations do not overlap. Every function is thread-safe.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace emulation {

struct Stream;

// The first `operationCount` operations of `stream`. A null `stream` is always complete.
struct StreamPosition {
  std::shared_ptr<Stream> stream;
  uint64_t operationCount = 0;
};

// Selects the schedule of streams created after this call. With seed 0, every operation runs as late as
// possible. With another seed, each stream runs as late as possible, as early as possible, or at random.
// The initial seed is EMULATED_SCHEDULE_SEED, or 0.
void setScheduleSeed(uint64_t seed);

Stream* createStream();
// Does not wait: the pending operations of `stream` stay queued.
void destroyStream(Stream* stream);

void enqueueOperation(Stream* stream, std::function<void()> operation);
void enqueueWait(Stream* stream, const StreamPosition& dependency);
StreamPosition getEndPosition(Stream* stream);

// Between these calls, enqueueOperation() appends to the graph, and getEndPosition() aborts.
using Graph = std::vector<std::function<void()>>;
void beginCapture(Stream* stream);
bool isCapturing(Stream* stream);
Graph endCapture(Stream* stream);

// Runs the operations before `position` and those that they wait for, and no others.
void synchronizePosition(const StreamPosition& position);
void synchronizeDevice();

}  // namespace emulation
