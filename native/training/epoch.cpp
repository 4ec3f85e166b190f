#include "training/epoch.h"

namespace isogloss {
namespace {

enum RngStream : uint64_t { subsamplingStream, orderStream, stepStream };

uint64_t computeKey(const TrainingOptions& options, int epoch, RngStream stream) {
  return hashCounter(hashCounter(hashCounter(hashCounter(1, options.seed), options.shuffle), epoch), stream);
}

}  // namespace

uint64_t Epoch::computeSubsamplingKey(const TrainingOptions& options, int index) {
  return computeKey(options, index, subsamplingStream);
}

Epoch::Epoch(const TrainingSetup& setup, int epochIndex, uint64_t keptCount)
    : index(epochIndex),
      segmentCount(ceilDiv(keptCount, segmentCenters)),
      order(segmentCount, computeKey(setup.options, index, orderStream)),
      options_(setup.options),
      segmentsPerStep_(setup.stepSize / segmentCenters) {}

Step Epoch::getStep(uint64_t stepIndex) const {
  const uint64_t first = getFirstSegment(stepIndex);
  const int count = int(minValue<uint64_t>(segmentsPerStep_, segmentCount - first));
  const double fractionDone = (index + double(first) / double(segmentCount)) / options_.epochs;
  Step step{};
  step.key = hashCounter(computeKey(options_, index, stepStream), stepIndex);
  step.tileCount = ceilDiv(count, tileSegments);
  step.tokenCount = float(count * segmentCenters);
  step.learningRate = float(options_.learningRate * (1 - fractionDone));
  return step;
}

}  // namespace isogloss
