// The step of training/step.h on CPU threads.
//
// No two threads write to one row. Each tile writes its gradients to its own buffer; each word partition then
// sums its gradients in tile order; each row partition then applies its updates in word partition order. The
// summation order, and so the model, is independent of the thread count.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "common/error.h"
#include "cpu/cpu_device.h"
#include "cpu/scatter_index.h"

namespace isogloss {
namespace {

// Tiles per thread in a tile batch. The double buffer takes about 1.6 MB of cache per thread.
constexpr int tilesPerThread = 4;

// A partition's center words or output words, and their offset in the step's sums.
struct MatrixPartition {
  ScatterIndex scatterIndex;
  size_t firstSum = 0;
  std::vector<GradientStats> gradientStats{};
};

struct alignas(64) WordPartition {
  explicit WordPartition(int vocabularySize)
      : centers{ScatterIndex(vocabularySize)}, outputs{ScatterIndex(vocabularySize)} {}

  MatrixPartition centers, outputs;
  std::vector<std::vector<RowUpdate>> updatesByRowPartition;
};

struct GradientBuffer {
  GradientBuffer(size_t count, int rowStride)
      : stride(rowStride), rows(count * stride), absErrorSums(count) {}
  Gradients sliceFrom(size_t index) const {
    return {rows.data() + index * stride, absErrorSums.data() + index};
  }

  int stride;
  MappedArray<float> rows, absErrorSums;
};

struct alignas(64) ThreadScratch {
  MappedArray<float> tile;
  std::vector<ScatterEntry> scatterEntries{};
};

template <class T>
ArrayView<T> toArrayView(const std::vector<T>& items) {
  return {items.data(), int(items.size())};
}

// A step has one sum per distinct center word and one per distinct output word.
size_t getMaxSumCount(const TrainingSetup& setup) {
  return minValue<size_t>(setup.getMaxTileCount() * Tile::rowCount(setup.options.shape),
                          2 * setup.vocabulary.size());
}

// Short runs, which have small steps, and few or short rows gain too little from 8-bit products.
bool allowsQuantization(const TrainingSetup& setup) {
  const Shape& shape = setup.options.shape;
  return setup.stepSize >= 1024 && shape.dim >= 32 && shape.negativeGroups == 1;
}

class CpuBackend : public TrainingBackend {
 public:
  CpuBackend(const Kernels& kernels, const TrainingSetup& setup, int stride, ThreadPool& pool)
      : kernels_(kernels),
        setup_(setup),
        shape_(setup.options.shape),
        stride_(stride),
        tileRowCount_(Tile::rowCount(shape_)),
        weights_(setup.initializeWeights(stride, pool)),
        words_(size_t(setup.getMaxTileCount()) * tileSegments * shape_.span()),
        contextBounds_(setup.stepSize),
        centersByTile_(setup.getMaxTileCount()),
        outputsByTile_(setup.getMaxTileCount()),
        partitions_(partitionCount, WordPartition(setup.vocabulary.size())),
        zeros_(stride),
        rowPointers_(size_t(setup.getMaxTileCount()) * tileRowCount_),
        sums_(getMaxSumCount(setup), stride),
        centerVectors_(size_t(setup.stepSize) * stride) {}

  Batch acquireBatch() override { return {words_.data(), contextBounds_.data()}; }

  void train(const Step& step, ThreadPool& pool) override {
    resizeForThreads(pool.count());
    // A task needs a few hundred rows to amortize its dispatch.
    const int partitionsPerTask = ceilDiv(32, step.tileCount);
    pool.parallelForChunked(step.tileCount, 4, [&](size_t tile) { listOccurrences(step, int(tile)); });
    pool.parallelForChunked(partitionCount, partitionsPerTask, [&](size_t partition) {
      partitions_[partition].centers.scatterIndex.build(centersByTile_, step.tileCount, int(partition));
      partitions_[partition].outputs.scatterIndex.build(outputsByTile_, step.tileCount, int(partition));
    });
    assignSumOffsets();
    pool.parallelForChunked(partitionCount, partitionsPerTask, [&](size_t partition) {
      averageInputRows(step, partitions_[partition].centers);
      listInputUpdates(partitions_[partition]);
    });
    if (step.samplesStats) updateStats(step, pool);
    trainTiles(step, pool);
    pool.parallelForChunked(partitionCount, partitionsPerTask, [&](size_t partition) {
      applyOutputUpdates(step, partitions_[partition].outputs);
      computeSumStats(partitions_[partition].centers);
    });
    pool.parallelFor(rowPartitionMask_ + 1,
                     [&](size_t rowPartition, int) { applyInputUpdates(step, rowPartition); });
  }

  TrainingStats getStats() override {
    if (!std::isfinite(stats_.centers.nonBias + stats_.outputs.nonBias)) throw makeDivergenceError();
    return stats_;
  }

  Weights takeWeights(ThreadPool&) override { return std::move(weights_); }

  std::vector<Region> getStateRegions() override {
    return {{weights_.input.data(), weights_.input.bytes()},
            {weights_.output.data(), weights_.output.bytes()},
            {&stats_, sizeof stats_}};
  }

  void copy(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }

  // For sampleStats.
  const float* getCenter(int index) const {
    return rowPointers_[size_t(index / tileCenters) * tileRowCount_ + index % tileCenters];
  }
  float* getOutput(int32_t word) const { return &weights_.output[size_t(word) * stride_]; }
  float dot(const float* a, const float* b) const { return kernels_.dot(a, b, stride_); }
  float getBias(const float* row) const { return row[0]; }

 private:
  // The number of threads may change between steps.
  void resizeForThreads(int threadCount) {
    if (int(scratch_.size()) == threadCount) return;
    scratch_.clear();
    while (int(scratch_.size()) < threadCount)
      scratch_.push_back({MappedArray<float>(Tile::getScratchFloatCount(shape_, stride_))});
    tileBatchSize_ = tilesPerThread * threadCount;
    gradientDoubleBuffer_ = {size_t(minValue(2 * tileBatchSize_, setup_.getMaxTileCount())) * tileRowCount_,
                             stride_};
    int rowPartitionCount = 1;
    while (rowPartitionCount < threadCount) rowPartitionCount *= 2;
    // If threadCount is not a power of two, more partitions balance the load.
    rowPartitionMask_ = (rowPartitionCount == threadCount ? rowPartitionCount : rowPartitionCount * 4) - 1;
  }

  ArrayView<RowEntry> getRowEntries(int32_t word) const {
    const uint32_t* first = &setup_.inputRowMap.rowOffsets[word];
    return {&setup_.inputRowMap.entries[first[0]], int(first[1] - first[0])};
  }

  void listOccurrences(const Step& step, int tile) {
    constexpr int maxRowCount = tileCenters + tileSegments * maxSpan + maxTileNegatives;
    int32_t words[maxRowCount], *outputs = words + tileCenters;
    for (int segment = 0; segment < tileSegments; segment++) {
      const int32_t* span = &words_[size_t(tile * tileSegments + segment) * shape_.span()];
      std::copy_n(span + shape_.window, segmentCenters, words + segment * segmentCenters);
      outputs = std::copy_n(span, shape_.span(), outputs);
      outputs = std::fill_n(outputs, Tile::getPaddedSpan(shape_) - shape_.span(), noWord);
    }
    const NegativeSampler sampler = setup_.getNegativeSampler();
    const int count = shape_.tileNegatives();
    for (int i = 0; i < count; i++) outputs[i] = sampler(step, tile * count + i);

    const uint32_t firstIndex = tile * tileRowCount_;
    centersByTile_[tile].fill(words, tileCenters, firstIndex);
    outputsByTile_[tile].fill(words + tileCenters, tileRowCount_ - tileCenters, firstIndex + tileCenters);
    for (int i = 0; i < tileRowCount_; i++) {
      rowPointers_[firstIndex + i] =
          i < tileCenters || words[i] == noWord ? zeros_.data() : getOutput(words[i]);
    }
  }

  // The centers' sums come first, so that their indices also apply to centerVectors_.
  void assignSumOffsets() {
    size_t count = 0;
    for (const auto matrix : {&WordPartition::centers, &WordPartition::outputs}) {
      for (WordPartition& partition : partitions_) {
        (partition.*matrix).firstSum = count;
        count += (partition.*matrix).scatterIndex.words.size();
      }
    }
  }

  void averageInputRows(const Step& step, const MatrixPartition& centers) {
    const std::vector<int32_t>& words = centers.scatterIndex.words;
    float* means = centerVectors_.data() + centers.firstSum * stride_;
    for (const int32_t word : words) prefetch(getRowEntries(word).first, 16);
    for (size_t i = 0; i < words.size(); i++) {
      const int32_t nextWord = words[minValue(i + 1, words.size() - 1)];
      kernels_.averageInputRows(means + i * stride_, weights_.input.data(), getRowEntries(words[i]),
                                getRowEntries(nextWord), stride_);
    }
    const auto [scatterEntries, count] = centers.scatterIndex.getTileEntries(0, step.tileCount);
    for (int i = 0; i < count; i++)
      rowPointers_[scatterEntries[i].index] = means + size_t(scatterEntries[i].sum) * stride_;
  }

  void updateStats(const Step& step, ThreadPool& pool) {
    StatsAccumulator samples[statsSampleCount], sums{};
    pool.parallelForChunked(statsSampleCount, 64, [&, batch = acquireBatch()](size_t i) {
      samples[i] = sampleStats(shape_, step, batch, setup_.getNegativeSampler(), *this, int(i));
    });
    for (const StatsAccumulator& sample : samples) sums.add(sample);
    stats_.update(sums);
  }

  // Each tile batch is summed while the next is trained, so that its gradients stay in the cache.
  void trainTiles(const Step& step, ThreadPool& pool) {
    for (int summedCount = 0, trainedCount = 0; summedCount < step.tileCount;) {
      const int tileCount = minValue(tileBatchSize_, step.tileCount - trainedCount);
      const int sumTaskCount = trainedCount > 0 ? minValue(pool.count(), partitionCount) : 0;
      pool.parallelFor(sumTaskCount + tileCount, [&](int task, int worker) {
        if (task >= sumTaskCount) return trainTile(step, trainedCount + task - sumTaskCount, worker);
        accumulateTiles({task * partitionCount / sumTaskCount, (task + 1) * partitionCount / sumTaskCount},
                        {summedCount, trainedCount}, worker);
      });
      summedCount = std::exchange(trainedCount, trainedCount + tileCount);
    }
  }

  Gradients getTileGradients(int tile) const {
    return gradientDoubleBuffer_.sliceFrom(size_t(tile % (2 * tileBatchSize_)) * tileRowCount_);
  }

  void trainTile(const Step& step, int tile, int worker) {
    kernels_.trainTile({shape_, stride_, &contextBounds_[tile * tileCenters],
                        &rowPointers_[tile * tileRowCount_], getTileGradients(tile),
                        scratch_[worker].tile.data(), allowsQuantization(setup_),
                        hashCounter(~step.key, tile)});
  }

  // Concatenates the partitions' entries, because each has too few to prefetch ahead in.
  void accumulateTiles(Interval partitions, Interval tiles, int worker) {
    std::vector<ScatterEntry>& entries = scratch_[worker].scatterEntries;
    const auto forEachList = [&](auto visit) {
      for (int index = partitions.begin; index < partitions.end; index++) {
        for (const MatrixPartition* matrix : {&partitions_[index].centers, &partitions_[index].outputs})
          visit(matrix->scatterIndex.getTileEntries(tiles.begin, tiles.end), uint32_t(matrix->firstSum));
      }
    };
    size_t count = 0;
    forEachList([&](ArrayView<ScatterEntry> list, uint32_t) {
      prefetch(list.first, 32);
      count += list.count;
    });
    entries.resize(count);
    ScatterEntry* next = entries.data();
    forEachList([&](ArrayView<ScatterEntry> list, uint32_t firstSum) {
      for (const ScatterEntry* entry = list.first; entry < list.first + list.count; entry++)
        *next++ = {entry->index, firstSum + entry->sum, entry->isFirst};
    });
    kernels_.accumulateGradients(sums_.sliceFrom(0), getTileGradients(tiles.begin),
                                 tiles.begin * tileRowCount_, toArrayView(entries), stride_);
  }

  void computeSumStats(MatrixPartition& matrix) const {
    matrix.gradientStats.resize(matrix.scatterIndex.words.size());
    kernels_.computeGradientStats(sums_.sliceFrom(matrix.firstSum), int(matrix.gradientStats.size()), stride_,
                                  matrix.gradientStats.data());
  }

  UpdateBatch makeUpdateBatch(const Step& step, Curvature otherCurvature, float* rows,
                              const MatrixPartition& matrix) const {
    return {shape_,
            step,
            otherCurvature,
            stride_,
            rows,
            sums_.sliceFrom(matrix.firstSum).rows,
            matrix.gradientStats.data()};
  }

  void applyOutputUpdates(const Step& step, MatrixPartition& outputs) {
    computeSumStats(outputs);
    kernels_.applyOutputUpdates(makeUpdateBatch(step, stats_.centers, weights_.output.data(), outputs),
                                toArrayView(outputs.scatterIndex.words), setup_.probabilities.data());
  }

  void listInputUpdates(WordPartition& partition) {
    const std::vector<int32_t>& words = partition.centers.scatterIndex.words;
    partition.updatesByRowPartition.resize(rowPartitionMask_ + 1);
    for (auto& updates : partition.updatesByRowPartition) updates.clear();
    for (uint32_t sum = 0; sum < words.size(); sum++) {
      const auto [entries, count] = getRowEntries(words[sum]);
      for (const RowEntry* entry = entries; entry < entries + count; entry++) {
        // Partitions take runs of 16 rows, because the hardware prefetcher also loads adjacent rows.
        partition.updatesByRowPartition[entry->row / 16 & rowPartitionMask_].push_back(
            {entry->row, sum, entry->otherUseFraction});
      }
    }
  }

  void applyInputUpdates(const Step& step, size_t rowPartition) {
    for (const WordPartition& partition : partitions_) {
      kernels_.applyInputUpdates(
          makeUpdateBatch(step, stats_.outputs, weights_.input.data(), partition.centers),
          toArrayView(partition.updatesByRowPartition[rowPartition]));
    }
  }

  const Kernels& kernels_;
  const TrainingSetup& setup_;
  const Shape shape_;
  const int stride_, tileRowCount_;
  int tileBatchSize_ = 0;
  uint32_t rowPartitionMask_ = 0;
  Weights weights_;
  TrainingStats stats_;

  std::vector<int32_t> words_;
  std::vector<ContextBounds> contextBounds_;
  std::vector<PartitionedOccurrences> centersByTile_, outputsByTile_;
  std::vector<WordPartition> partitions_;
  std::vector<float> zeros_;
  std::vector<const float*> rowPointers_;  // [maxTileCount, tileRowCount_]
  GradientBuffer gradientDoubleBuffer_{0, 0}, sums_;
  MappedArray<float> centerVectors_;
  std::vector<ThreadScratch> scratch_;  // [threadCount]
};

}  // namespace

std::unique_ptr<TrainingBackend> CpuDevice::startTraining(const TrainingSetup& setup, double hostBytes,
                                                          ThreadPool& pool) {
  const int stride = roundUp(setup.options.shape.dim, kernels_.lanes);
  const double stepRows = double(getMaxSumCount(setup)) + setup.stepSize;
  const double needed = sizeof(float) * (double(setup.getWeightCount(stride)) + stepRows * stride);
  if (needed > hostBytes) throw makeOutOfMemoryError("memory", needed, hostBytes);
  return std::make_unique<CpuBackend>(kernels_, setup, stride, pool);
}

}  // namespace isogloss
