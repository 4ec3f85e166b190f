// The interface that a back end implements for search.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/thread_pool.h"

namespace isogloss {

// A nearest-neighbor search. A query is first multiplied by its inverse norm (search/inverse_norm.h). A score
// is its dot product with a row, summed in coordinate order, times the row's inverse norm. A query or a row
// whose inverse norm is 0 has no scores.
struct SearchInput {
  int dim, k;         // k is at least 1 and at most the number of candidates
  const float* rows;  // [rowCount, dim]
  size_t rowCount;
  std::vector<uint32_t> candidates;  // [candidateCount], row indices in ascending order
  const float* queries;              // [queryCount, dim]
  size_t queryCount;                 // at least 1
};

// `sortKeys` is [k]: the query's highest sort keys (search/sort_key.h) in descending order, padded with
// `paddingSortKey`.
using TopKCallback = std::function<void(size_t query, const uint64_t* sortKeys)>;

class SearchDevice {
 public:
  virtual ~SearchDevice() = default;

  // Calls `onTopK` once for each query, from any of the pool's threads.
  virtual void searchTopK(const SearchInput& search, ThreadPool& pool, const TopKCallback& onTopK) = 0;
};

}  // namespace isogloss
