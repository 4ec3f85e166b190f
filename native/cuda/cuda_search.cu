#include <algorithm>
#include <numeric>
#include <utility>

#include "common/random.h"
#include "cuda/cuda_device.h"
#include "cuda/runtime.cuh"
#include "cuda/search_kernels.cuh"
#include "cuda/staged_copier.cuh"

namespace isogloss {
namespace {

// The first batch has no score threshold, so all of its candidates pass. Each later one is `growth` times the
// candidates before it, and adds about growth * k entries to a shortlist.
constexpr double maxGrowth = 3;
// A limit on a batch lets its filtering overlap the upload of the next one.
constexpr size_t minUploadSize = 1 << 14, maxOverlappedBatchSize = 1 << 16;
constexpr int maxDeferredK = shortlistCapacity / 4;

// A batch of queries on the device.
struct QueryBatch {
  DeviceArray<float> queries, thresholds;
  DeviceArray<__half> queriesFp16;
  DeviceArray<ShortlistEntry> shortlists;
  DeviceArray<uint32_t> counters;
  SearchState state;
};

class GpuSearch {
 public:
  GpuSearch(int device, const SearchInput& search, ThreadPool& pool)
      : search_(search),
        pool_(pool),
        halfPitch_(roundUp(search.dim, sliceDims)),
        residentBlocks_(8 * getSmCount(device)),
        candidateCount_(uint32_t(search.candidates.size())),
        filterKernel_(enableSharedMemory(
            halfPitch_ == chunkDims ? filterCandidates<true> : filterCandidates<false>, filterSharedBytes)),
        runOrder_(candidateCount_ / runLength, 0),
        rowIndices_(stream_.allocate<uint32_t>(candidateCount_)),
        rows_(stream_.allocate<float>(size_t(candidateCount_) * search.dim)),
        inverseNorms_(stream_.allocate<float>(candidateCount_)),
        candidatesFp16_(
            stream_.allocate<__half>(roundUp<size_t>(candidateCount_, filterBlockCandidates) * halfPitch_)),
        copier_(stream_, pool, maxValue(sizeof(float) * search.dim, sizeof(uint64_t) * search.k)) {}

  void run(std::vector<size_t> queries, const TopKCallback& onTopK) {
    if (search_.k <= maxDeferredK) queries = searchWithDeferredRefinement(queries, onTopK);
    if (!queries.empty()) searchWithBatchRefinement(queries, onTopK);
  }

 private:
  // Candidates are shuffled in runs, which the host reads faster than single rows.
  static constexpr size_t runLength = 8;

  // Keeps shortlists by their half-precision scores, and rescores only the final ones. The host does not wait
  // for any batch. Returns the queries whose shortlists overflowed, as many near ties can cause.
  std::vector<size_t> searchWithDeferredRefinement(const std::vector<size_t>& queries,
                                                   const TopKCallback& onTopK) {
    const size_t count = queries.size();
    const auto topK = stream_.allocateZeroed<uint64_t>(count * search_.k);
    const QueryBatch batch = uploadQueries(queries);
    for (uint32_t begin = 0, end; begin < candidateCount_; begin = end) {
      const size_t size = minValue(maxOverlappedBatchSize, size_t(begin * getInitialGrowth()));
      end = filterBatch(batch.state, begin, maxValue<size_t>(size, shortlistCapacity / 4));
      stream_.launch(pruneShortlists, {ceilDiv(count, blockWarps), 1, blockThreads, pruneSharedBytes},
                     batch.state);
    }
    stream_.zero(batch.state.overflowed, sizeof(uint32_t));
    refineShortlists(batch.state, nullptr, topK.get());

    std::vector<uint8_t> hasOverflowed(count);
    copier_.download(topK.get(), count, search_.k, [&](size_t i, const uint64_t* sortKeys) {
      hasOverflowed[i] = sortKeys[0] == overflowSortKey;
      if (!hasOverflowed[i]) onTopK(queries[i], sortKeys);
    });
    std::vector<size_t> overflowedQueries;
    for (size_t i = 0; i < count; i++) {
      if (hasOverflowed[i]) overflowedQueries.push_back(queries[i]);
    }
    return overflowedQueries;
  }

  // Rescores every batch's shortlists, and repeats a batch at a smaller size if one of them overflows.
  void searchWithBatchRefinement(const std::vector<size_t>& queries, const TopKCallback& onTopK) {
    const size_t count = queries.size();
    auto topK = stream_.allocateZeroed<uint64_t>(count * search_.k),
         mergedTopK = stream_.allocate<uint64_t>(count * search_.k);
    const QueryBatch batch = uploadQueries(queries);
    double growth = getInitialGrowth();
    for (uint32_t begin = 0; begin < candidateCount_;) {
      // A batch of at most shortlistCapacity candidates cannot overflow a shortlist.
      const uint32_t end =
          filterBatch(batch.state, begin, maxValue<size_t>(shortlistCapacity, size_t(begin * growth)));
      refineShortlists(batch.state, topK.get(), mergedTopK.get());
      uint32_t hasOverflowed;
      stream_.copy(&hasOverflowed, batch.state.overflowed, sizeof hasOverflowed);
      if (hasOverflowed) {
        stream_.zero(batch.state.overflowed, sizeof hasOverflowed);
        growth /= 2;
      } else {
        std::swap(topK, mergedTopK);
        begin = end;
      }
    }
    copier_.download(topK.get(), count, search_.k,
                     [&](size_t i, const uint64_t* sortKeys) { onTopK(queries[i], sortKeys); });
  }

  double getInitialGrowth() const { return minValue(maxGrowth, shortlistCapacity / (4.0 * search_.k)); }

  QueryBatch uploadQueries(const std::vector<size_t>& queries) {
    const size_t count = queries.size(), dim = search_.dim, paddedCount = roundUp(count, filterQueries);
    QueryBatch batch{};
    batch.queries = stream_.allocate<float>(count * dim);
    batch.thresholds = stream_.allocate<float>(count);
    batch.queriesFp16 = stream_.allocate<__half>(paddedCount * halfPitch_);
    batch.shortlists = stream_.allocate<ShortlistEntry>(count * shortlistCapacity);
    batch.counters = stream_.allocateZeroed<uint32_t>(count + 1);
    SearchState& state = batch.state;
    state.dim = search_.dim;
    state.halfPitch = halfPitch_;
    state.k = search_.k;
    state.queryCount = int(count);
    state.rows = rows_.get();
    state.inverseNorms = inverseNorms_.get();
    state.rowIndices = rowIndices_.get();
    state.queries = batch.queries.get();
    state.candidatesFp16 = candidatesFp16_.get();
    state.queriesFp16 = batch.queriesFp16.get();
    state.thresholds = batch.thresholds.get();
    state.shortlists = batch.shortlists.get();
    state.shortlistSizes = batch.counters.get();
    state.overflowed = batch.counters.get() + count;

    copier_.waitForKernelStream();
    copier_.upload(state.queries, count, dim, [&](size_t i, float* query) {
      std::copy_n(search_.queries + queries[i] * dim, dim, query);
    });
    stream_.launch(prepareQueries, {paddedCount / prepareBlockRows, 1, blockThreads, prepareSharedBytes},
                   state);
    return batch;
  }

  // In random order, each batch is an unbiased sample, so earlier batches predict its shortlist sizes. A
  // partial last run is not moved.
  const uint32_t* getShuffledRun(size_t run) const {
    return &search_.candidates[(run < candidateCount_ / runLength ? runOrder_[run] : run) * runLength];
  }

  // Uploads the candidates before `minEnd`, unless they are on the device.
  void uploadCandidates(const SearchState& state, uint32_t minEnd) {
    if (minEnd <= uploadedCount_) return;
    const size_t begin = uploadedCount_, dim = search_.dim;
    const size_t count = minValue(candidateCount_ - begin, maxValue(minEnd - begin, minUploadSize));
    shuffledRows_.resize(count);
    pool_.parallelForChunked(ceilDiv(count, runLength), 128, [&](size_t run) {
      std::copy_n(getShuffledRun(begin / runLength + run), minValue(runLength, count - run * runLength),
                  &shuffledRows_[run * runLength]);
    });
    copier_.upload(rows_.get() + begin * dim, count, dim, [&](size_t i, float* row) {
      std::copy_n(search_.rows + shuffledRows_[i] * dim, dim, row);
    });
    copier_.upload(rowIndices_.get() + begin, count, 1,
                   [&](size_t i, uint32_t* rowIndex) { *rowIndex = shuffledRows_[i]; });
    uploadedCount_ = uint32_t(begin + count);
    const size_t blockCount = roundUp(count, filterBlockCandidates) / prepareBlockRows;
    stream_.launch(prepareCandidates, {blockCount, 1, blockThreads, prepareSharedBytes}, state,
                   uint32_t(begin), uploadedCount_);
  }

  // Filters about `size` candidates from `begin`, and returns the end of the batch.
  uint32_t filterBatch(const SearchState& state, uint32_t begin, size_t size) {
    pool_.throwIfCancelled();
    const uint32_t end =
        uint32_t(minValue<size_t>(candidateCount_, begin + roundUp(size, filterBlockCandidates)));
    uploadCandidates(state, end);
    const size_t queryBlocks = ceilDiv(state.queryCount, filterQueries);
    const size_t candidateBlocks = minValue<size_t>(ceilDiv(end - begin, filterBlockCandidates),
                                                    maxValue<size_t>(1, residentBlocks_ / queryBlocks));
    stream_.launch(filterKernel_, {queryBlocks, candidateBlocks, blockThreads, filterSharedBytes}, state,
                   begin, end);
    return end;
  }

  void refineShortlists(const SearchState& state, const uint64_t* oldTopK, uint64_t* newTopK) {
    stream_.launch(refineTopK, {size_t(state.queryCount), 1, refineThreads, refineSharedBytes}, state,
                   oldTopK, newTopK);
  }

  const SearchInput& search_;
  ThreadPool& pool_;
  const int halfPitch_, residentBlocks_;
  const uint32_t candidateCount_;
  void (*const filterKernel_)(SearchState, uint32_t, uint32_t);
  const Permutation runOrder_;
  uint32_t uploadedCount_ = 0;
  std::vector<uint32_t> shuffledRows_;  // the row indices of the last upload
  Stream stream_;
  const DeviceArray<uint32_t> rowIndices_;
  const DeviceArray<float> rows_, inverseNorms_;
  const DeviceArray<__half> candidatesFp16_;
  StagedCopier copier_;
};

}  // namespace

void CudaDevice::searchTopK(const SearchInput& search, ThreadPool& pool, const TopKCallback& onTopK) {
  checkCuda(cudaSetDevice(deviceId_));
  constexpr size_t batchBytes = 1 << 28;
  const size_t rowBytes = sizeof(float) * (search.dim + 2) + sizeof(__half) * roundUp(search.dim, sliceDims);
  const size_t queryBytes =
      rowBytes + sizeof(ShortlistEntry) * shortlistCapacity + 2 * sizeof(uint64_t) * search.k;
  const size_t queryBatchSize = minValue(search.queryCount, batchBytes / queryBytes + 1);
  requireGpuMemory(double(rowBytes * search.candidates.size() + queryBytes * queryBatchSize));

  GpuSearch gpuSearch(deviceId_, search, pool);
  for (size_t first = 0; first < search.queryCount; first += queryBatchSize) {
    std::vector<size_t> queries(minValue(queryBatchSize, search.queryCount - first));
    std::iota(queries.begin(), queries.end(), first);
    gpuSearch.run(std::move(queries), onTopK);
  }
}

}  // namespace isogloss
