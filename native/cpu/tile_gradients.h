// The products of a tile's errors with its rows, in floats.
#pragma once

#include "cpu/gemm.h"
#include "cpu/kernels.h"

namespace isogloss {
namespace {

// Every `step`th row of a tile, from index `first` on.
template <int step = 1>
struct TileRows {
  int first;
};

// Sets or adds to the gradient of each of `count` own rows: the sum of getError(block, r, k) times other row
// k. See gemm for `getInterval` and `getError`.
template <bool accumulates, int ownStep, int otherStep, class GetInterval, class GetError>
void multiplyErrors(const Tile& tile, TileRows<ownStep> own, int count, TileRows<otherStep> other,
                    GetInterval getInterval, GetError getError) {
  const ptrdiff_t stride = tile.stride;
  gemm(
      count, tile.stride, getInterval, getError,
      [rows = tile.rows + other.first](ptrdiff_t k) { return rows[k * otherStep]; },
      [out = tile.gradients.rows + own.first * stride, stride](int row, int d, FloatVector sum) {
        float* cell = out + row * ownStep * stride + d;
        store(cell, accumulates ? load(cell) + sum : sum);
      });
}

}  // namespace
}  // namespace isogloss
