// A tile's products with its contexts. A segment's errors are a band matrix, stored by diagonals: center i is
// paired with slots i to i + 2 * window.
#pragma once

#include "cpu/tile_gradients.h"

namespace isogloss {
namespace {

class TileContexts {
 public:
  explicit TileContexts(const Tile& tile)
      : tile_(tile), window_(tile.shape.window), span_(Tile::getPaddedSpan(tile.shape)) {}

  // Writes the gradients of the centers and of their contexts. Also prefetches the negatives.
  void run() {
    listPrefetches(0);
    for (int i = 0; i < prefetchCount_; i++) prefetch(prefetchedRows_[i], tile_.stride);
    for (int segment = 0; segment < tileSegments; segment++) {
      const TileRows<> centers{segment * segmentCenters}, slots{tileCenters + segment * span_};
      listPrefetches(segment + 1);
      dispatchStride(tile_.stride, [&](auto stride) { computeScores(centers.first, slots.first, stride); });
      computeErrors(centers.first, slots.first);
      const int band = 2 * window_;
      const float* errors = getDiagonal(-window_);
      multiplyErrors<false>(
          tile_, centers, segmentCenters, slots,
          [band](int center) {
            return Interval{center, center + blockRows + band};
          },
          [errors](int block, int r, ptrdiff_t slot) {
            return (errors + block * (1 - pitch))[slot * pitch + r * (1 - pitch)];
          });
      multiplyErrors<false>(
          tile_, slots, span_, centers,
          [band](int slot) {
            return Interval{maxValue(0, slot - band), minValue(segmentCenters, slot + blockRows)};
          },
          [errors](int block, int r, ptrdiff_t center) {
            return (errors + block * pitch)[center * (1 - pitch) + r * pitch];
          });
    }
  }

 private:
  static constexpr int pitch = segmentCenters;
  // A block of a product also reads this many diagonals of zeros on each side of the band.
  static constexpr int margin = blockRows - 1;

  float* getDiagonal(int offset) { return errors_ + (margin + window_ + offset) * pitch; }

  // The rows of `segment`, and a share of the negatives.
  void listPrefetches(int segment) {
    prefetchCount_ = 0;
    const auto addRows = [&](int first, int count) {
      for (int i = 0; i < count; i++) prefetchedRows_[prefetchCount_++] = tile_.rows[first + i];
    };
    if (segment < tileSegments) {
      addRows(segment * segmentCenters, segmentCenters);
      addRows(tileCenters + segment * span_, tile_.shape.span());
    }
    const int count = tile_.shape.tileNegatives() / tileSegments;
    if (segment > 0) addRows(Tile::getFirstNegative(tile_.shape) + (segment - 1) * count, count);
  }

  // Prefetches are spread over the loop, because a burst would stall on the cache's miss queue.
  template <class Stride>
  ISOGLOSS_INLINE void computeScores(int firstCenter, int firstSlot, Stride stride) {
    const int rowsPerBlock = ceilDiv(prefetchCount_, segmentCenters / 4 * window_);
    int prefetchIndex = 0;
    for (int center = 0; center < segmentCenters; center += 4) {
      const float *const *centers = tile_.rows + firstCenter + center, *const *slots = tile_.rows +
                                                                                       firstSlot + window_ +
                                                                                       center;
      for (int distance = 1; distance <= window_; distance++) {
        for (int i = 0; i < rowsPerBlock && prefetchIndex < prefetchCount_; i++)
          prefetch(prefetchedRows_[prefetchIndex++], stride);
        FloatVector before[4] = {}, after[4] = {};
        for (int d = 0; d < stride; d += lanes) {
          ISOGLOSS_UNROLL
          for (int i = 0; i < 4; i++) {
            const FloatVector h = load(centers[i] + d);
            before[i] += h * load(slots[i - distance] + d);
            after[i] += h * load(slots[i + distance] + d);
          }
        }
        storeFourSums(getDiagonal(-distance) + center, before);
        storeFourSums(getDiagonal(distance) + center, after);
      }
    }
  }

  // Replaces each score with G, which is never negative, and writes the absErrorSums.
  void computeErrors(int firstCenter, int firstSlot) {
    float before[segmentCenters], after[segmentCenters], *absErrorSums = tile_.gradients.absErrorSums;
    for (int i = 0; i < segmentCenters; i++) {
      before[i] = tile_.contextBounds[firstCenter + i].before;
      after[i] = tile_.contextBounds[firstCenter + i].after;
    }
    for (int center = 0; center < segmentCenters; center += lanes) {
      FloatVector sum{};
      for (int distance = 1; distance <= window_; distance++) {
        const float weight = computeContextWeight(tile_.shape, float(distance));
        const auto computeError = [&](float* cell, const float* bounds) {
          store(cell, applyMask(load(bounds) >= float(distance), weight * sigmoid(-load(cell))));
          sum += load(cell);
        };
        computeError(getDiagonal(-distance) + center, before + center);
        computeError(getDiagonal(distance) + center, after + center);
      }
      store(absErrorSums + firstCenter + center, sum);
    }
    // Lane i of diagonal j belongs to slot i + j.
    float slotSums[roundUp(maxSpan, lanes)];
    for (int slot = 0; slot < span_; slot += lanes) {
      FloatVector sum{};
      for (int diagonal = 0; diagonal <= 2 * window_; diagonal++) {
        const int center = slot - diagonal;
        if (center <= -lanes || center >= segmentCenters) continue;
        const FloatVector centers = float(center) + getLaneIndices();
        sum += applyMask((centers >= 0) & (centers < segmentCenters),
                         load(getDiagonal(diagonal - window_) + center));
      }
      store(slotSums + slot, sum);
    }
    for (int slot = 0; slot < span_; slot++) absErrorSums[firstSlot + slot] = slotSums[slot];
  }

  const Tile tile_;
  const int window_, span_;
  alignas(64) float errors_[(2 * (maxWindow + margin) + 1) * pitch] = {};
  const float* prefetchedRows_[segmentCenters + maxSpan + maxTileNegatives / tileSegments];
  int prefetchCount_ = 0;
};

}  // namespace
}  // namespace isogloss
