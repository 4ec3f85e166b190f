#include "search/neighbors.h"

#include <algorithm>

#include "search/sort_key.h"

namespace isogloss {

void findNeighbors(const NeighborRequest& request, SearchDevice& device, ThreadPool& pool, int32_t* rows,
                   float* scores) {
  const size_t k = request.k;
  SearchInput search{};
  search.dim = request.dim;
  search.rows = request.rows;
  search.rowCount = request.rowCount;
  search.queries = request.queries;
  search.queryCount = request.queryCount;
  search.candidates.reserve(request.rowCount);
  for (uint32_t row = 0; row < request.rowCount; row++) {
    if (request.isCandidate[row]) search.candidates.push_back(row);
  }
  // k + 1, because the query's excluded row may be among the results.
  search.k = int(minValue(k + 1, search.candidates.size()));
  if (search.k == 0 || search.queryCount == 0) {
    std::fill_n(rows, request.queryCount * k, -1);
    return;
  }

  device.searchTopK(search, pool, [&](size_t query, const uint64_t* sortKeys) {
    size_t count = 0;
    for (int i = 0; i < search.k && sortKeys[i] != paddingSortKey && count < k; i++) {
      const int32_t row = int32_t(unpackRow(sortKeys[i]));
      if (row == request.excludedRows[query]) continue;
      rows[query * k + count] = row;
      scores[query * k + count++] = std::clamp(unpackScore(sortKeys[i]), -1.f, 1.f);
    }
    std::fill_n(rows + query * k + count, k - count, -1);
  });
}

}  // namespace isogloss
