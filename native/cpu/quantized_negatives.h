// A tile's three products with its negatives, in 8-bit integers.
//
// Each row has its own scale, chosen so that no 16-bit sum can overflow. Coordinate 0 is large and common to
// all rows, so it stays in floats. Errors are rounded stochastically, because many are under one unit and
// rounding to nearest would bias the gradient.
#pragma once

#include "cpu/byte_vectors.h"
#include "cpu/kernels.h"

namespace isogloss {
namespace {

class QuantizedNegatives {
 public:
  explicit QuantizedNegatives(const Tile& tile)
      : tile_(tile),
        stride_(tile.stride),
        errors_(tile.scratch),
        errorsByCenter_(reinterpret_cast<int32_t*>(errors_ + size * pitch)),
        errorsByNegative_(errorsByCenter_ + size / 4 * pitch),
        centerColumns_(errorsByNegative_ + size / 4 * pitch),
        negativeRows_(centerColumns_ + stride_ / 4 * pitch),
        centers_(negativeRows_ + size / 4 * stride_),
        negatives_(centers_.columnQuads + size / 4 * stride_) {}

  // Adds to the centers' gradients, and writes those of the negatives.
  void run() {
    for (int i = 0; i < size; i++) weights_[i] = computeNegativeWeight(tile_.shape, tile_.contextBounds[i]);
    for (int i = 0; i < 2 * size; i += 4) {
      const uint64_t bits = hashCounter(tile_.roundingKey, i);
      for (int j = 0; j < 4; j++) dither_[i + j] = (float(uint16_t(bits >> 16 * j)) + 0.5f) / 65536;
    }
    quantizeCenters();
    for (int row = Tile::getFirstNegative(tile_.shape); row < Tile::rowCount(tile_.shape); row += size) {
      quantizeNegatives(row);
      computeDots();
      for (int negative = 0; negative < size; negative += 4) computeErrors(negative, row);
      for (int center = 0; center < size; center += lanes) quantizeErrorsByCenter(center);
      addCenterGradients();
      writeNegativeGradients(row);
    }
  }

 private:
  static constexpr int size = tileCenters, pitch = Tile::pitch;
  // Centers are the unsigned operand of the dot products, shifted by byteOffset.
  static constexpr int maxMagnitude = 63, byteOffset = 64;
  // Limits for the terms of one 16-bit sum. Rounding adds at most 8 to a norm and 64 to a sum of errors, so a
  // dot product is at most 181 * 181 and a gradient 318 * maxMagnitude.
  static constexpr float maxHalfNorm = 173, maxHalfErrorSum = 254;

  struct Rows {
    explicit Rows(int32_t* quads) : columnQuads(quads) {}

    int32_t* const columnQuads;  // [size / 4, stride]
    float units[size], biases[size];
    float gradientUnits[size], biasGradients[size];
  };

  // A quad holds four consecutive lanes. Returns the greater of the sums over its first and second halves.
  ISOGLOSS_INLINE static float reduceMaxHalfSum(FloatVector x) {
    x = reduceLanes<4>(x, add);
    x += swapLanes<1>(x, laneSequence);
    return maximum(x, swapLanes<2>(x, laneSequence))[0];
  }

  ISOGLOSS_INLINE float computeScale(const float* row) const {
    const FloatVector head = applyMask(getLaneIndices() > 0, load(row));
    FloatVector squares = head * head + 1e-20f, magnitudes = absolute(head);
    for (int d = lanes; d < stride_; d += lanes) {
      squares += load(row + d) * load(row + d);
      magnitudes = maximum(magnitudes, absolute(load(row + d)));
    }
    return 1 / maxValue(sqrtf(reduceMaxHalfSum(squares)) * (1 / maxHalfNorm),
                        reduceLanes(magnitudes, maximum)[0] * (1.f / maxMagnitude));
  }

  // Calls storeRowQuads(row, d, quads plus byteOffset) for every fourth row.
  template <class StoreRowQuads>
  ISOGLOSS_INLINE void quantizeRows(Rows& out, const float* const* rows, StoreRowQuads storeRowQuads) const {
    float scales[size];
    for (int row = 0; row < size; row++) {
      scales[row] = computeScale(rows[row]);
      out.biases[row] = rows[row][0];
    }
    for (int row = 0; row < size; row += lanes) store(out.units + row, 1 / load(scales + row));
    const int stride = stride_;
    for (int row = 0; row < size; row += 4) {
      const float* const sources[4] = {rows[row], rows[row + 1], rows[row + 2], rows[row + 3]};
      int32_t* columnQuads = out.columnQuads + row / 4 * stride;
      const auto quantize = [&](int d, IntVector mask) {
        FloatVector values[4];
        ISOGLOSS_UNROLL
        for (int r = 0; r < 4; r++)
          values[r] = applyMask(mask, load(sources[r] + d)) * scales[row + r] + (byteOffset + 0.5f);
        const IntVector quads = packRowQuads(values);
        storeRowQuads(row, d, quads);
        store(columnQuads + d, toColumnQuads(removeOffset(quads)));
      };
      quantize(0, getLaneIndices() > 0);
      for (int d = lanes; d < stride; d += lanes) quantize(d, IntVector{} - 1);
    }
  }

  ISOGLOSS_INLINE static IntVector removeOffset(IntVector quads) {
    return IntVector(ByteVector(quads) - byteOffset);
  }

  __attribute__((noinline)) void quantizeCenters() {
    quantizeRows(centers_, tile_.rows, [columns = centerColumns_](int row, int d, IntVector quads) {
      ISOGLOSS_UNROLL
      for (int i = 0; i < lanes / 4; i++)
        __builtin_memcpy(columns + (d / 4 + i) * pitch + row, reinterpret_cast<char*>(&quads) + 16 * i, 16);
    });
  }

  __attribute__((noinline)) void quantizeNegatives(int firstRow) {
    quantizeRows(negatives_, tile_.rows + firstRow,
                 [rows = negativeRows_, stride = stride_](int row, int d, IntVector quads) {
                   store(rows + row / 4 * stride + d, removeOffset(quads));
                 });
    for (int row = 0; row < size; row += 4) {
      ShortVector sums{};
      for (int d = 0; d < stride_; d += lanes) {
        sums += ByteProduct<true>::multiply(IntVector(ByteVector{} + byteOffset),
                                            load(negativeRows_ + row / 4 * stride_ + d));
      }
      const IntVector totals = reduceLanes<4>(IntVector(sums), [](IntVector a, IntVector b) {
        return IntVector(ShortVector(a) + ShortVector(b));
      });
      __builtin_memcpy(offsetProducts_ + row, &totals, 16);
    }
  }

  // errors_[negative][center] = the dot product of the quantized rows
  void computeDots() {
    gemm<ByteProduct<false>>(
        size, size,
        [quadCount = ceilDiv(tile_.shape.dim, 4)](int) {
          return Interval{0, quadCount};
        },
        [rows = negativeRows_, stride = stride_](int block, int r, ptrdiff_t k) {
          return (rows + block / 4 * stride)[4 * k + r];
        },
        [columns = centerColumns_](ptrdiff_t k) { return columns + k * pitch; },
        [errors = errors_, offsets = offsetProducts_](int negative, int center, ShortVector sums) {
          store(errors + negative * pitch + center, addHalves(sums - ShortVector(splat(offsets[negative]))));
        });
  }

  // Rounds four rows of errors_, each times getScale(r), at random.
  template <class GetScale>
  ISOGLOSS_INLINE IntVector quantizeErrors(int negative, int center, GetScale getScale) const {
    FloatVector values[4];
    ISOGLOSS_UNROLL
    for (int r = 0; r < 4; r++) {
      values[r] = load(errors_ + (negative + r) * pitch + center) * getScale(r) +
                  load(dither_ + negative + r + center);
    }
    return packRowQuads(values);
  }

  // Replaces the dot products of four negatives with |G|, and quantizes those for the negatives' gradients.
  __attribute__((noinline)) void computeErrors(int firstNegative, int firstRow) {
    for (int center = 0; center < size; center += lanes) {
      // Each sigmoid is a long dependency chain, so four are interleaved.
      FloatVector values[4];
      float* errors = errors_ + firstNegative * pitch + center;
      ISOGLOSS_UNROLL
      for (int r = 0; r < 4; r++) {
        values[r] = sigmoid(load(errors + r * pitch) * load(centers_.units + center) *
                                negatives_.units[firstNegative + r] +
                            load(centers_.biases + center) * negatives_.biases[firstNegative + r]);
      }
      ISOGLOSS_UNROLL
      for (int r = 0; r < 4; r++) store(errors + r * pitch, load(weights_ + center) * values[r]);
    }
    float scales[4];
    for (int negative = firstNegative; negative < firstNegative + 4; negative++) {
      const float* errors = errors_ + negative * pitch;
      FloatVector sum{}, biasSum{}, unitSum = splat(minErrorSum);
      for (int center = 0; center < size; center += lanes) {
        sum += load(errors + center);
        biasSum -= load(errors + center) * load(centers_.biases + center);
        unitSum += load(errors + center) * load(centers_.units + center);
      }
      tile_.gradients.absErrorSums[firstRow + negative] = reduceSum(sum);
      negatives_.biasGradients[negative] = reduceSum(biasSum);
      const float halfSum = reduceMaxHalfSum(unitSum);
      negatives_.gradientUnits[negative] = halfSum * (-1 / maxHalfErrorSum);
      scales[negative - firstNegative] = maxHalfErrorSum / halfSum;
    }
    for (int center = 0; center < size; center += lanes) {
      store(errorsByNegative_ + firstNegative / 4 * pitch + center,
            quantizeErrors(firstNegative, center,
                           [&](int r) { return load(centers_.units + center) * scales[r]; }));
    }
  }

  // Quantizes the errors of one vector of centers for their gradients.
  __attribute__((noinline)) void quantizeErrorsByCenter(int center) {
    FloatVector sums[2] = {}, biasSums[2] = {}, unitSums[2] = {splat(minErrorSum), splat(minErrorSum)};
    for (int negative = 0; negative < size; negative += 4) {
      ISOGLOSS_UNROLL
      for (int r = 0; r < 4; r++) {
        const FloatVector error = load(errors_ + (negative + r) * pitch + center);
        sums[r / 2] += error;
        biasSums[r / 2] -= error * negatives_.biases[negative + r];
        unitSums[r / 2] += error * negatives_.units[negative + r];
      }
    }
    float* absErrorSums = tile_.gradients.absErrorSums + center;
    store(absErrorSums, load(absErrorSums) + sums[0] + sums[1]);
    store(centers_.biasGradients + center, biasSums[0] + biasSums[1]);
    const FloatVector halfSum = maximum(unitSums[0], unitSums[1]), scale = maxHalfErrorSum / halfSum;
    store(centers_.gradientUnits + center, halfSum * (-1 / maxHalfErrorSum));
    for (int negative = 0; negative < size; negative += 4) {
      store(errorsByCenter_ + negative / 4 * pitch + center,
            toColumnQuads(quantizeErrors(negative, center,
                                         [&](int r) { return scale * negatives_.units[negative + r]; })));
    }
  }

  template <bool accumulates, class GetErrors>
  void multiplyErrors(const Rows& own, const Rows& other, int firstRow, GetErrors getErrors) const {
    const ptrdiff_t stride = stride_;
    float* gradients = tile_.gradients.rows + firstRow * stride;
    gemm<ByteProduct<true>>(
        size, stride_,
        [](int) {
          return Interval{0, size / 4};
        },
        getErrors, [quads = other.columnQuads, stride](ptrdiff_t k) { return quads + k * stride; },
        [gradients, stride, units = own.gradientUnits](int row, int d, ShortVector sums) {
          float* cell = gradients + row * stride + d;
          store(cell, accumulates ? load(cell) + addHalves(sums) * units[row] : addHalves(sums) * units[row]);
        });
    for (int row = 0; row < size; row++) gradients[row * stride] += own.biasGradients[row];
  }

  void addCenterGradients() const {
    multiplyErrors<true>(centers_, negatives_, 0, [errors = errorsByCenter_](int block, int r, ptrdiff_t k) {
      return (errors + block)[k * pitch + r];
    });
  }

  void writeNegativeGradients(int firstRow) const {
    multiplyErrors<false>(negatives_, centers_, firstRow,
                          [errors = errorsByNegative_](int block, int r, ptrdiff_t k) {
                            return (errors + block / 4 * pitch)[4 * k + r];
                          });
  }

  // Keeps a scale finite where all errors are zero.
  static constexpr float minErrorSum = 1e-30f;

  const Tile tile_;
  const int stride_;
  float* const errors_;              // [negative, pitch]
  int32_t* const errorsByCenter_;    // [negative / 4, pitch], column quads
  int32_t* const errorsByNegative_;  // [negative / 4, pitch], row quads
  int32_t* const centerColumns_;     // [stride / 4, pitch], four coordinates of a center in each quad
  int32_t* const negativeRows_;      // [negative / 4, stride], row quads
  Rows centers_, negatives_;
  float weights_[size];
  int32_t offsetProducts_[size];  // the contribution of byteOffset to each negative's 16-bit sums
  // Uniform in 0..1, indexed by negative + center, so that the terms of any one sum have independent values.
  float dither_[2 * size];
};

}  // namespace
}  // namespace isogloss
