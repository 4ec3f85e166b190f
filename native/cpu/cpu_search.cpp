#include <algorithm>
#include <functional>

#include "cpu/cpu_device.h"
#include "search/inverse_norm.h"
#include "search/sort_key.h"

namespace isogloss {
namespace {

// A block of queries and a block of candidates fit in the L2 cache together.
constexpr int blockQueries = 240, blockCandidates = 256;

// The candidates that are not zero vectors.
struct NormalizedCandidates {
  NormalizedCandidates(const SearchInput& search, ThreadPool& pool) : inverseNorms(search.rowCount) {
    pool.parallelForChunked(search.candidates.size(), 4096, [&](size_t i) {
      const size_t row = search.candidates[i];
      inverseNorms[row] = computeInverseNorm(search.rows + row * search.dim, search.dim);
    });
    rows.reserve(search.candidates.size());
    for (const uint32_t row : search.candidates) {
      if (inverseNorms[row] > 0) rows.push_back(row);
    }
  }

  std::vector<float> inverseNorms;  // [rowCount]
  std::vector<uint32_t> rows;
};

void keepTopK(std::vector<uint64_t>& sortKeys, size_t k) {
  if (sortKeys.size() <= k) return;
  std::nth_element(sortKeys.begin(), sortKeys.begin() + (k - 1), sortKeys.end(), std::greater<>());
  sortKeys.resize(k);
}

// Fills `topK`, [queryCount], with at least the k highest sort keys among `candidates`, unsorted.
void searchBlock(const Kernels& kernels, const SearchInput& search, const NormalizedCandidates& normalized,
                 size_t firstQuery, int queryCount, Range candidates, const ThreadPool& pool,
                 std::vector<uint64_t>* topK) {
  const int paddedCount = roundUp(queryCount, kernels.lanes);
  const MappedArray<float> columns(size_t(search.dim) * paddedCount);
  std::vector<float> thresholds(paddedCount, -noThreshold);
  for (int query = 0; query < queryCount; query++) {
    const float* vector = search.queries + (firstQuery + query) * search.dim;
    const float scale = computeInverseNorm(vector, search.dim);
    if (scale == 0) continue;
    thresholds[query] = noThreshold;
    for (size_t d = 0; d < size_t(search.dim); d++) columns[d * paddedCount + query] = vector[d] * scale;
  }
  const std::unique_ptr<Hit[]> hits(new Hit[paddedCount * blockCandidates]);
  CandidateFilter filter{};
  filter.dim = search.dim;
  filter.queryCount = paddedCount;
  filter.queries = columns.data();
  filter.thresholds = thresholds.data();
  filter.rows = search.rows;
  filter.inverseNorms = normalized.inverseNorms.data();
  filter.hits = hits.get();
  for (size_t first = candidates.begin; first < candidates.end; first += blockCandidates) {
    pool.throwIfCancelled();
    filter.candidates = &normalized.rows[first];
    filter.candidateCount = int(minValue<size_t>(blockCandidates, candidates.end - first));
    const int hitCount = kernels.filterCandidates(filter);
    for (int i = 0; i < hitCount; i++) {
      const Hit hit = hits[i];
      if (hit.score < thresholds[hit.query]) continue;
      std::vector<uint64_t>& sortKeys = topK[hit.query];
      sortKeys.push_back(packSortKey(hit.score, hit.row));
      if (sortKeys.size() < 2 * size_t(search.k)) continue;
      keepTopK(sortKeys, search.k);
      thresholds[hit.query] = unpackScore(sortKeys.back());
    }
  }
}

}  // namespace

void CpuDevice::searchTopK(const SearchInput& search, ThreadPool& pool, const TopKCallback& onTopK) {
  const NormalizedCandidates normalized(search, pool);
  const size_t queryCount = search.queryCount, blockCount = ceilDiv(queryCount, blockQueries);
  // With fewer query blocks than threads, the candidates are also split between threads.
  const size_t sliceCount = ceilDiv<size_t>(pool.count(), int(blockCount)),
               candidates = normalized.rows.size();
  std::vector<std::vector<uint64_t>> partialTopK(sliceCount * queryCount);
  pool.parallelFor(blockCount * sliceCount, [&](size_t task, int) {
    const size_t first = task / sliceCount * blockQueries, slice = task % sliceCount;
    searchBlock(kernels_, search, normalized, first, int(minValue<size_t>(blockQueries, queryCount - first)),
                {candidates * slice / sliceCount, candidates * (slice + 1) / sliceCount}, pool,
                &partialTopK[slice * queryCount + first]);
  });

  pool.parallelForChunked(queryCount, 64, [&](size_t query) {
    std::vector<uint64_t> sortKeys = std::move(partialTopK[query]);
    for (size_t slice = 1; slice < sliceCount; slice++) {
      sortKeys.insert(sortKeys.end(), partialTopK[slice * queryCount + query].begin(),
                      partialTopK[slice * queryCount + query].end());
    }
    keepTopK(sortKeys, search.k);
    std::sort(sortKeys.begin(), sortKeys.end(), std::greater<>());
    sortKeys.resize(search.k, paddingSortKey);
    onTopK(query, sortKeys.data());
  });
}

}  // namespace isogloss
