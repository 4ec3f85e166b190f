// The step of training/step.h on a GPU.
#include <algorithm>
#include <optional>

#include "cuda/batch_uploader.cuh"
#include "cuda/cuda_device.h"
#include "cuda/device_sampler.cuh"
#include "cuda/staged_copier.cuh"
#include "cuda/step_queue.cuh"

namespace isogloss {
namespace {

// Rows are aligned to the 32-byte sectors of the GPU's cache.
int getStride(const TrainingSetup& setup) { return roundUp(setup.options.shape.dim, 8); }

// A view with sizes and no pointers.
DeviceModelView describeModel(const TrainingSetup& setup) {
  DeviceModelView model{};
  model.shape = setup.options.shape;
  model.occurrences = {model.shape, getMaxUsedTileCount(setup)};
  model.pairCount = getStride(setup) / 2;
  model.halfPitch = roundUp(model.shape.dim, sliceDims);
  return model;
}

// Allocates `rows` on the device, as convert(pair) of each pair of floats.
template <class Convert>
auto uploadPairs(const Stream& stream, const MappedArray<float>& rows, ThreadPool& pool, Convert convert) {
  using Pair = decltype(convert(float2{}));
  DeviceArray<Pair> pairs = stream.allocate<Pair>(rows.size() / 2);
  StagedCopier copier(stream, pool, sizeof(Pair));
  copier.waitForKernelStream();
  copier.upload(pairs.get(), rows.size() / 2, 1, [&](size_t i, Pair* pair) {
    *pair = convert(float2{rows[2 * i], rows[2 * i + 1]});
  });
  return pairs;
}

// The inverse of uploadPairs().
template <class Pair, class Convert>
MappedArray<float> downloadPairs(const Stream& stream, const Pair* pairs, size_t floatCount, ThreadPool& pool,
                                 Convert convert) {
  MappedArray<float> rows(floatCount);
  StagedCopier(stream, pool, sizeof(Pair))
      .download(pairs, floatCount / 2, 1, [&](size_t i, const Pair* pair) {
        const float2 floats = convert(*pair);
        rows[2 * i] = floats.x;
        rows[2 * i + 1] = floats.y;
      });
  return rows;
}

class CudaBackend : public TrainingBackend {
 public:
  CudaBackend(int device, const TrainingSetup& setup, const StepCapacity& capacity, ThreadPool& pool)
      : device_(device),
        setup_(setup),
        wordCount_(setup.vocabulary.size()),
        stride_(getStride(setup)),
        groupSteps_(capacity.groupSteps),
        inputFloatCount_(setup.inputRowMap.size() * stride_),
        halfCount_((wordCount_ + 1) * describeModel(setup).halfPitch),
        centersFp16_(stream_.allocateZeroed<__half>(halfCount_)),
        outputsFp16_(stream_.allocateZeroed<__half>(halfCount_)),
        rowOffsets_(stream_.upload(setup.inputRowMap.rowOffsets)),
        negativeCdf_(stream_.upload(setup.negativeCdf)),
        negativeGuideTable_(stream_.upload(setup.negativeGuideTable)),
        entries_(stream_.upload(setup.inputRowMap.entries)),
        probabilities_(stream_.upload(setup.probabilities)) {
    const Weights initialWeights = setup.initializeWeights(stride_, pool);
    input_ = uploadPairs(stream_, initialWeights.input, pool,
                         [](float2 pair) { return toFixed(pair.x * inputScale, pair.y * inputScale); });
    output_ = uploadPairs(stream_, initialWeights.output, pool, [](float2 pair) { return pair; });
    scalars_ = stream_.upload(std::vector<Scalars>(1));
    DeviceModelView model = describeModel(setup);
    model.input = input_.get();
    model.output = output_.get();
    model.centersFp16 = centersFp16_.get();
    model.outputsFp16 = outputsFp16_.get();
    model.scalars = scalars_.get();
    model.rowOffsets = rowOffsets_.get();
    model.entries = entries_.get();
    model.probabilities = probabilities_.get();
    model.sampler = {negativeCdf_.get(), negativeGuideTable_.get(), setup.guideShift};
    stream_.launch(convertOutputsToHalf,
                   {size_t(averageBlocksPerSm * getSmCount(device)), 1, blockThreads, 0}, model,
                   int(wordCount_));
    queue_.emplace(device, stream_, capacity, model);
  }

  ~CudaBackend() override {
    cudaSetDevice(device_);
    // Steps in flight still use the pinned batches or the shared text.
    stream_.synchronizeNoThrow();
  }

  std::unique_ptr<BatchSource> createBatchSource(const CorpusView& text, ThreadPool& pool) override {
    checkCuda(cudaSetDevice(device_));
    sampler_ = DeviceSampler::tryCreate(device_, stream_, text, setup_, pool);
    return sampler_ ? std::make_unique<DeviceBatchSource>(*this) : nullptr;
  }

  Batch acquireBatch() override {
    checkCuda(cudaSetDevice(device_));
    // The host gathers a group, and the step that launches it, while the previous group runs.
    if (!uploader_) uploader_.emplace(stream_, setup_, groupSteps_ + 1);
    return uploader_->acquire();
  }

  void train(const Step& step, ThreadPool&) override { uploader_->upload(enqueueStep(step)); }

  TrainingStats getStats() override {
    Scalars scalars;
    copy(&scalars, scalars_.get(), sizeof scalars);
    const uint32_t bits = std::max(
        {scalars.centers.bias, scalars.centers.nonBias, scalars.outputs.bias, scalars.outputs.nonBias});
    float maxMagnitude;
    memcpy(&maxMagnitude, &bits, sizeof maxMagnitude);
    if (!(maxMagnitude <= maxWeight)) throw makeDivergenceError();
    return scalars.stats;
  }

  Weights takeWeights(ThreadPool& pool) override {
    finishSteps();
    const auto toFloats = [](FixedPair pair) {
      return float2{fromFixed(pair).x / inputScale, fromFixed(pair).y / inputScale};
    };
    return {
        stride_, downloadPairs(stream_, input_.get(), inputFloatCount_, pool, toFloats),
        downloadPairs(stream_, output_.get(), wordCount_ * stride_, pool, [](float2 pair) { return pair; })};
  }

  std::vector<Region> getStateRegions() override {
    return {{input_.get(), inputFloatCount_ * sizeof(float)},
            {output_.get(), wordCount_ * stride_ * sizeof(float)},
            {outputsFp16_.get(), halfCount_ * sizeof(__half)},
            {scalars_.get(), sizeof(Scalars)}};
  }

  void copy(void* to, const void* from, size_t bytes) override {
    finishSteps();
    stream_.copy(to, from, bytes);
  }

 private:
  struct DeviceBatchSource : BatchSource {
    explicit DeviceBatchSource(CudaBackend& owner) : backend(owner) {}

    const Epoch& beginEpoch(int index, ThreadPool&) override {
      checkCuda(cudaSetDevice(backend.device_));
      return backend.sampler_->beginEpoch(index);
    }
    void trainBatch(uint64_t stepIndex, const Step& step, ThreadPool&) override {
      backend.sampler_->requestBatch(stepIndex, backend.enqueueStep(step));
    }

    CudaBackend& backend;
  };

  // Returns the device memory of the step's batch.
  Batch enqueueStep(const Step& step) {
    checkCuda(cudaSetDevice(device_));
    if (!queue_->canPush(step)) flushSteps();
    return queue_->push(step);
  }

  void flushSteps() {
    if (sampler_) sampler_->gatherRequestedBatches();
    queue_->flush();
  }

  void finishSteps() {
    checkCuda(cudaSetDevice(device_));
    flushSteps();
    stream_.sleepUntilIdle();
  }

  const int device_;
  const TrainingSetup& setup_;
  const size_t wordCount_;
  const int stride_, groupSteps_;
  const size_t inputFloatCount_, halfCount_;
  Stream stream_;
  DeviceArray<FixedPair> input_;
  DeviceArray<float2> output_;
  DeviceArray<__half> centersFp16_, outputsFp16_;
  DeviceArray<Scalars> scalars_;
  DeviceArray<uint32_t> rowOffsets_, negativeCdf_;
  DeviceArray<int32_t> negativeGuideTable_;
  DeviceArray<RowEntry> entries_;
  DeviceArray<SamplingProbabilities> probabilities_;
  std::optional<StepQueue> queue_;
  std::optional<BatchUploader> uploader_;
  std::unique_ptr<DeviceSampler> sampler_;
};

}  // namespace

std::unique_ptr<TrainingBackend> CudaDevice::startTraining(const TrainingSetup& setup, double hostBytes,
                                                           ThreadPool& pool) {
  checkCuda(cudaSetDevice(deviceId_));
  const double weightBytes = sizeof(float) * double(setup.getWeightCount(getStride(setup)));
  if (weightBytes > hostBytes) throw makeOutOfMemoryError("memory", weightBytes, hostBytes);
  const StepCapacity capacity(setup);
  const DeviceModelView model = describeModel(setup);
  // Beside its rows, a word has two half-precision copies and its entries in the sampling tables.
  const double wordBytes = 2 * sizeof(__half) * model.halfPitch + 32;
  requireGpuMemory(weightBytes + wordBytes * setup.vocabulary.size() +
                   double(sizeof(RowEntry) * setup.inputRowMap.entries.size()) +
                   double(StepQueue::computeBytes(capacity, model)));
  return std::make_unique<CudaBackend>(deviceId_, setup, capacity, pool);
}

}  // namespace isogloss
