#include <algorithm>
#include <cmath>
#include <set>

#include "search/neighbors.h"
#include "test_support.h"

namespace isogloss {
namespace {

struct SearchCase {
  int dim, rowCount, queryCount, k;
  float offset;          // added to every coordinate, which brings all cosines close to 1
  int distinctRowCount;  // rows repeat after this many, which ties their scores
};

double cosine(const float* a, const float* b, int dim) {
  double ab = 0, aa = 0, bb = 0;
  for (int d = 0; d < dim; d++)
    ab += double(a[d]) * b[d], aa += double(a[d]) * a[d], bb += double(b[d]) * b[d];
  return ab / std::sqrt(aa * bb);
}

void testMatchesReference(const DeviceUnderTest& device, SearchCase shape) {
  const auto [dim, rowCount, queryCount, k, offset, distinctRowCount] = shape;
  constexpr int zeroRow = 1, nonCandidateRow = 2;
  std::vector<float> rows(rowCount * dim);
  for (size_t i = 0; i < rows.size(); i++)
    rows[i] = float(sampleUniform(3, i % (distinctRowCount * dim)) - 0.5) + offset;
  std::fill_n(&rows[zeroRow * dim], dim, 0.f);
  std::vector<uint8_t> isCandidate(rowCount, 1);
  isCandidate[nonCandidateRow] = 0;
  std::vector<int32_t> excludedRows(queryCount), found(queryCount * k);
  for (int query = 0; query < queryCount; query++) excludedRows[query] = query;
  std::vector<float> scores(found.size());
  ThreadPool pool(3, neverCancelled);
  findNeighbors({dim, k, rows.data(), size_t(rowCount), isCandidate.data(), rows.data(), excludedRows.data(),
                 excludedRows.size()},
                *device.search, pool, found.data(), scores.data());

  for (int query = 0; query < queryCount; query++) {
    const auto computeScore = [&, dim = dim](int row) {
      return cosine(&rows[query * dim], &rows[row * dim], dim);
    };
    const auto isAllowed = [&](int row) {
      return query != zeroRow && row != zeroRow && row != nonCandidateRow && row != query;
    };
    std::vector<double> expected;
    for (int row = 0; row < rowCount; row++) {
      if (isAllowed(row)) expected.push_back(computeScore(row));
    }
    std::sort(expected.rbegin(), expected.rend());
    std::set<int> seen;
    for (int index = 0; index < k; index++) {
      const int row = found[query * k + index];
      if (index >= int(expected.size())) {
        require(row == -1, "a short list is padded");
        continue;
      }
      require(row >= 0 && isAllowed(row) && seen.insert(row).second, "each neighbor is a new candidate");
      // Near ties may swap, so scores are compared and not rows.
      requireBelow(std::fabs(computeScore(row) - expected[index]), 2e-6,
                   "a neighbor's distance from the true one");
      requireBelow(std::fabs(scores[query * k + index] - computeScore(row)), 2e-6, "the error in a score");
      require(
          !isAllowed(row - distinctRowCount) || row < distinctRowCount || seen.count(row - distinctRowCount),
          "ties go to the lower row");
    }
  }
}

TestCase makeSearchTest(const std::string& name, SearchCase shape) {
  return {"search matches the reference: " + name,
          [=](const DeviceUnderTest& device) { testMatchesReference(device, shape); }};
}

}  // namespace

TestCases getSearchTests() {
  return {
      makeSearchTest("the default shape", {100, 2100, 270, 50, 0, 2100}),
      makeSearchTest("one neighbor, dim 3", {3, 700, 5, 1, 0, 700}),
      makeSearchTest("dim 300", {300, 400, 20, 10, 0, 400}),
      makeSearchTest("k of 2,049", {10, 2600, 3, 2049, 0, 2600}),
      makeSearchTest("k above the vocabulary", {10, 30, 30, 50, 0, 30}),
      makeSearchTest("cosines closer than half precision", {20, 6000, 4, 10, 12, 6000}),
      makeSearchTest("near ties that overflow only some shortlists", {3, 9000, 40, 200, 2.2f, 9000}),
      makeSearchTest("more candidates than one upload", {8, 45003, 3, 20, 0, 45003}),
      makeSearchTest("fewer candidates than one shuffled run", {5, 6, 6, 2, 0, 6}),
      makeSearchTest("tied scores", {16, 3000, 6, 40, 0, 2}),
  };
}

}  // namespace isogloss
