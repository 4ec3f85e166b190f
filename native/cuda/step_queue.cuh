// Launches a model's steps in groups. A whole group is one CUDA graph, so that small steps are not limited by
// the host's launch rate. Grouping does not change the result.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "cuda/index_kernels.cuh"
#include "cuda/runtime.cuh"
#include "cuda/tile_kernel.cuh"
#include "cuda/update_kernels.cuh"
#include "training/epoch.h"

namespace isogloss {

// Upper bounds on the sizes of any one step.
struct StepCapacity {
  explicit StepCapacity(const TrainingSetup& setup)
      : occurrences(setup.options.shape, getMaxUsedTileCount(setup)),
        groupSteps(std::clamp(maxGroupCenters / setup.stepSize, 1, maxGroupSteps)),
        wordCount(setup.vocabulary.size()),
        centerWordCount(minValue<size_t>(wordCount, occurrences.maxTileCount * tileCenters)),
        outputWordCount(minValue<size_t>(wordCount, occurrences.count - occurrences.firstNegative)),
        gradientCount(occurrences.count + size_t(occurrences.maxTileCount) * tileCenters *
                                              (setup.options.shape.tileNegatives() / roundNegatives - 1)),
        useCount(computeMaxUseCount(setup.inputRowMap.rowOffsets, centerWordCount)),
        sharedRowCount(useCount > 0 ? setup.inputRowMap.size() : 0) {}

  // The uses of the `centerWordCount` words that have the most entries.
  static size_t computeMaxUseCount(const std::vector<uint32_t>& rowOffsets, size_t centerWordCount) {
    std::vector<uint32_t> counts(rowOffsets.size() - 1);
    for (size_t word = 0; word < counts.size(); word++)
      counts[word] = rowOffsets[word + 1] - rowOffsets[word] - 1;
    const auto end = counts.begin() + centerWordCount;
    std::nth_element(counts.begin(), end, counts.end(), std::greater<>());
    return std::accumulate(counts.begin(), end, size_t(0));
  }

  // Larger groups would only use more memory.
  static constexpr int maxGroupCenters = 1 << 19;

  const OccurrenceLayout occurrences;
  const int groupSteps;
  const size_t wordCount, centerWordCount, outputWordCount, gradientCount, useCount, sharedRowCount;
};

// Sets the pointers of `views`, and those of `model` to the gradient buffers, which the steps use in turn.
// allocateBytes(bytes, isZeroed) returns the memory.
template <class AllocateBytes>
void allocateStepBuffers(const StepCapacity& capacity, DeviceModelView& model, PerStep<StepView>& views,
                         AllocateBytes allocateBytes) {
  const auto allocate = [&](auto*& pointer, size_t count, bool isZeroed = false) {
    pointer = static_cast<std::remove_reference_t<decltype(pointer)>>(
        allocateBytes(count * sizeof *pointer, isZeroed));
  };
  const OccurrenceLayout& occurrences = capacity.occurrences;
  const size_t activeWordCount = capacity.centerWordCount + capacity.outputWordCount;
  const size_t sharingWordCount = capacity.useCount > 0 ? capacity.centerWordCount : 0;
  allocate(model.partialRows,
           minValue(capacity.gradientCount, activeWordCount * maxPartialRows) * model.halfPitch);
  allocate(model.accumulators,
           minValue(capacity.gradientCount / (maxPartialRows + 1), activeWordCount) * model.pairCount, true);
  allocate(model.centerGradients, sharingWordCount * model.halfPitch);
  allocate(model.centerSummaries, sharingWordCount);
  for (int i = 0; i < capacity.groupSteps; i++) {
    StepView& view = views.values[i];
    allocate(view.batch.words, occurrences.count - occurrences.firstSlot);
    allocate(view.batch.contextBounds, occurrences.firstNegative);
    allocate(view.negatives, occurrences.firstSlot - occurrences.firstNegative);
    for (const auto& [list, size] :
         {std::pair{&view.centers, capacity.centerWordCount}, {&view.outputs, capacity.outputWordCount}}) {
      allocate(list->words, size);
      allocate(list->absErrorSums, size);
      allocate(list->tallies, capacity.wordCount, true);
    }
    allocate(view.ranks, occurrences.count);
    allocate(view.targets, occurrences.count);
    allocate(view.rowTallies, capacity.sharedRowCount, true);
    allocate(view.uses, capacity.useCount);
    allocate(view.groupedUses, capacity.useCount);
  }
}

class StepQueue {
 public:
  // The device memory that the constructor allocates. `model` needs only its sizes.
  static size_t computeBytes(const StepCapacity& capacity, DeviceModelView model) {
    size_t totalBytes = 0;
    PerStep<StepView> views{};
    allocateStepBuffers(capacity, model, views, [&](size_t bytes, bool) -> void* {
      totalBytes += bytes;
      return nullptr;
    });
    return totalBytes;
  }

  StepQueue(int device, const Stream& stream, const StepCapacity& capacity, const DeviceModelView& model)
      : stream_(stream),
        capacity_(capacity),
        smCount_(getSmCount(device)),
        tileKernel_(selectTileKernel(model.halfPitch, getMaxSharedBytes(device))),
        states_(stream.allocate<StepState>(capacity.groupSteps)),
        model_(model) {
    enableSharedMemory(tileKernel_.kernel, tileKernel_.sharedBytes);
    allocateStepBuffers(capacity, model_, views_, [&](size_t bytes, bool isZeroed) -> void* {
      if (bytes == 0) return nullptr;
      return buffers_
          .emplace_back(isZeroed ? stream.allocateZeroed<char>(bytes) : stream.allocate<char>(bytes))
          .get();
    });
    for (int i = 0; i < capacity.groupSteps; i++) {
      StepView& view = views_.values[i];
      view.state = states_.get() + i;
      view.centers.count = &view.state->centerCount;
      view.outputs.count = &view.state->outputCount;
    }
  }

  // Whether push() may take `step` without a flush().
  bool canPush(const Step& step) const {
    return queuedCount_ == 0 || (queuedCount_ < capacity_.groupSteps && !step.samplesStats);
  }

  // Returns the device memory of the step's batch, which the stream must fill before flush().
  Batch push(const Step& step) {
    queuedStates_.values[queuedCount_] = {step, 0, 0, 0, 0, 0, 0};
    return views_.values[queuedCount_++].batch;
  }

  void flush() {
    const int stepCount = std::exchange(queuedCount_, 0);
    if (stepCount == 0) return;
    stream_.launch(beginSteps, {1, 1, 32, 0}, queuedStates_, stepCount, states_.get());
    if (stepCount < capacity_.groupSteps)
      return launchSteps(stepCount, queuedStates_.values[0].step.samplesStats);
    if (!graph_) graph_ = stream_.capture([&] { launchSteps(stepCount, true); });
    stream_.launch(graph_);
  }

 private:
  // No launch depends on the steps' values, which the kernels read from StepState.
  void launchSteps(size_t stepCount, bool maySampleStats) const {
    const LaunchConfig perOccurrence{ceilDiv<size_t>(capacity_.occurrences.count, blockThreads), stepCount,
                                     blockThreads, blockScanSharedBytes};
    for (const auto kernel : {countOccurrences, listActiveWords, assignGradientTargets})
      stream_.launch(kernel, perOccurrence, model_, views_);
    if (capacity_.useCount > 0) {
      const auto makeIndexGrid = [&](size_t itemCount) {
        LaunchConfig config = makeGrid(itemCount, blockThreads, updateBlocksPerSm, stepCount);
        config.sharedBytes = blockScanSharedBytes;
        return config;
      };
      stream_.launch(listRowUses, makeIndexGrid(capacity_.centerWordCount), model_, views_);
      for (const auto kernel : {allocateRowRanges, groupRowUses})
        stream_.launch(kernel, makeIndexGrid(capacity_.useCount), views_);
    }
    for (size_t i = 0; i < stepCount; i++) launchStep(views_.values[i], maySampleStats && i == 0);
  }

  void launchStep(const StepView& view, bool maySampleStats) const {
    stream_.launch(averageInputRows, makeGrid(capacity_.centerWordCount, blockWarps, averageBlocksPerSm),
                   model_, view);
    if (maySampleStats) stream_.launch(updateStats, {1, 1, statsSampleCount, statsSharedBytes}, model_, view);
    const size_t maxTileCount = capacity_.occurrences.maxTileCount;
    stream_.launch(tileKernel_.kernel,
                   {maxTileCount, tileKernel_.chunkCount, blockThreads, tileKernel_.sharedBytes}, model_,
                   view);
    if (model_.getQuadCount() <= NarrowRowLanes::maxQuads) {
      launchWordUpdates<NarrowRowLanes>(view);
    } else {
      launchWordUpdates<WideRowLanes>(view);
    }
    if (capacity_.useCount > 0)
      stream_.launch(updateSharedRows, makeGrid(capacity_.useCount, blockThreads, updateBlocksPerSm), model_,
                     view);
  }

  template <class Lanes>
  void launchWordUpdates(const StepView& view) const {
    stream_.launch(updateWordRows<Lanes>,
                   makeGrid(capacity_.outputWordCount, Lanes::wordsPerBlock, updateBlocksPerSm, 2), model_,
                   view);
  }

  // For a kernel that loops over its items.
  LaunchConfig makeGrid(size_t itemCount, int itemsPerBlock, int blocksPerSm, size_t blocksY = 1) const {
    return {minValue<size_t>(ceilDiv(itemCount, itemsPerBlock), blocksPerSm * smCount_), blocksY,
            blockThreads, 0};
  }

  const Stream& stream_;
  const StepCapacity capacity_;
  const int smCount_;
  const TileKernel tileKernel_;
  std::vector<DeviceArray<char>> buffers_;
  const DeviceArray<StepState> states_;
  DeviceModelView model_;
  PerStep<StepView> views_{};
  PerStep<StepState> queuedStates_{};
  int queuedCount_ = 0;
  Graph graph_;
};

}  // namespace isogloss
