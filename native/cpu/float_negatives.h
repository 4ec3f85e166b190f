// A tile's three products with its negatives, in floats. Vector lanes run over centers or coordinates, so no
// product needs a horizontal sum.
#pragma once

#include "cpu/tile_gradients.h"

namespace isogloss {
namespace {

// The centers of a group are every `groupCount`th one from the group's index.
template <int groupCount>
class FloatNegatives {
 public:
  explicit FloatNegatives(const Tile& tile)
      : tile_(tile),
        negativeCount_(tile.shape.groupNegatives()),
        columns_(tile.scratch),
        errors_(tile.scratch + size_t(tile.stride) * pitch) {}

  // Adds to the centers' gradients, and writes those of the negatives.
  void run() const {
    for (int group = 0; group < groupCount; group++) {
      const TileRows<groupCount> centers{group};
      const TileRows<> negatives{Tile::getFirstNegative(tile_.shape) + group * negativeCount_};
      transposeCenters(group);
      computeScores(negatives.first);
      computeErrors(group, negatives.first);
      multiplyErrors<true>(
          tile_, centers, centerCount, negatives,
          [count = negativeCount_](int) {
            return Interval{0, count};
          },
          [errors = errors_](int block, int r, ptrdiff_t k) { return (errors + block)[k * pitch + r]; });
      multiplyErrors<false>(
          tile_, negatives, negativeCount_, centers,
          [](int) {
            return Interval{0, centerCount};
          },
          [errors = errors_](int block, int r, ptrdiff_t k) {
            return (errors + block * pitch)[r * pitch + k];
          });
    }
  }

 private:
  static constexpr int pitch = Tile::pitch, centerCount = tileCenters / groupCount;

  void transposeCenters(int group) const {
    for (int center = 0; center < centerCount; center += lanes) {
      const float* const* rows = tile_.rows + group + center * groupCount;
      for (int d = 0; d < tile_.stride; d += lanes) {
        FloatVector square[lanes];
        ISOGLOSS_UNROLL
        for (int i = 0; i < lanes; i++) square[i] = load(rows[i * groupCount] + d);
        transpose(square);
        ISOGLOSS_UNROLL
        for (int i = 0; i < lanes; i++) store(columns_ + (d + i) * pitch + center, square[i]);
      }
    }
  }

  // errors_[negative][center] = o . h
  void computeScores(int firstRow) const {
    gemm(
        negativeCount_, centerCount,
        [dim = tile_.shape.dim](int) {
          return Interval{0, dim};
        },
        [rows = tile_.rows + firstRow](int block, int r, ptrdiff_t d) { return rows[block + r][d]; },
        [columns = columns_](ptrdiff_t d) { return columns + d * pitch; },
        [errors = errors_](int negative, int center, FloatVector sum) {
          store(errors + negative * pitch + center, sum);
        });
  }

  // Replaces each score with G, and accumulates |G| into the absErrorSums.
  void computeErrors(int group, int firstRow) const {
    float weights[centerCount], centerSums[centerCount], *absErrorSums = tile_.gradients.absErrorSums;
    for (int i = 0; i < centerCount; i++) {
      weights[i] = -computeNegativeWeight(tile_.shape, tile_.contextBounds[group + i * groupCount]);
      centerSums[i] = absErrorSums[group + i * groupCount];
    }
    for (int negative = 0; negative < negativeCount_; negative++) {
      FloatVector negativeSum{};
      for (int center = 0; center < centerCount; center += lanes) {
        float* cell = errors_ + negative * pitch + center;
        const FloatVector error = load(weights + center) * sigmoid(load(cell));
        store(cell, error);
        negativeSum -= error;
        store(centerSums + center, load(centerSums + center) - error);
      }
      absErrorSums[firstRow + negative] = reduceSum(negativeSum);
    }
    for (int i = 0; i < centerCount; i++) absErrorSums[group + i * groupCount] = centerSums[i];
  }

  const Tile tile_;
  const int negativeCount_;
  float* const columns_;  // the centers' vectors, transposed
  float* const errors_;
};

}  // namespace
}  // namespace isogloss
