// The blocked matrix product of the CPU kernels.
#pragma once

#include "cpu/kernels.h"
#include "cpu/simd.h"

namespace isogloss {
namespace {

constexpr int blockRows = 4;

// The arithmetic of a product. The sums of blockRows by maxPanelWidth vectors must fit in registers.
struct FloatProduct {
  using Sum = FloatVector;
  // AVX-512 and NEON have 32 registers, the rest 16.
#if ISOGLOSS_LANES == 16 || defined(__aarch64__)
  static constexpr int maxPanelWidth = 4;
#else
  static constexpr int maxPanelWidth = 3;
#endif

  ISOGLOSS_INLINE static Sum multiply(FloatVector left, FloatVector right) { return left * right; }
};

template <class Product, int width, class Depths, class Left, class Right, class Result>
ISOGLOSS_INLINE void gemmPanel(int rowCount, int column, Depths depths, Left left, Right right,
                               Result result) {
  for (int row = 0; row < rowCount; row += blockRows) {
    typename Product::Sum sums[blockRows][width] = {};
    const Interval depth = depths(row);
    _Pragma("GCC unroll 2") for (ptrdiff_t k = depth.begin; k < depth.end; k++) {
      decltype(load(right(k))) factors[width];
      ISOGLOSS_UNROLL
      for (int v = 0; v < width; v++) factors[v] = load(right(k) + column + v * lanes);
      ISOGLOSS_UNROLL
      for (int r = 0; r < blockRows; r++) {
        const auto factor = splat(left(row, r, k));
        ISOGLOSS_UNROLL
        for (int v = 0; v < width; v++) sums[r][v] += Product::multiply(factor, factors[v]);
      }
    }
    ISOGLOSS_UNROLL
    for (int r = 0; r < blockRows; r++) {
      ISOGLOSS_UNROLL
      for (int v = 0; v < width; v++) result(row + r, column + v * lanes, sums[r][v]);
    }
  }
}

// Calls result(row + r, column, sum over k of left(row, r, k) * right(k)[column...]), for row r of each block
// that starts at `row`. `rowCount` is a multiple of blockRows and `columnCount` of lanes; depths(row) bounds
// k.
template <class Product = FloatProduct, class Depths, class Left, class Right, class Result>
__attribute__((noinline)) void gemm(int rowCount, int columnCount, Depths depths, Left left, Right right,
                                    Result result) {
  constexpr int maxWidth = Product::maxPanelWidth;
  for (int column = 0; column < columnCount;) {
    // Panels have nearly equal widths, because a narrow one cannot saturate the multipliers.
    const int vectorCount = (columnCount - column) / lanes,
              width = ceilDiv(vectorCount, ceilDiv(vectorCount, maxWidth));
    if (width == maxWidth) {
      gemmPanel<Product, maxWidth>(rowCount, column, depths, left, right, result);
    } else if (width == 3) {
      gemmPanel<Product, 3>(rowCount, column, depths, left, right, result);
    } else if (width == 2) {
      gemmPanel<Product, 2>(rowCount, column, depths, left, right, result);
    } else {
      gemmPanel<Product, 1>(rowCount, column, depths, left, right, result);
    }
    column += width * lanes;
  }
}

}  // namespace
}  // namespace isogloss
