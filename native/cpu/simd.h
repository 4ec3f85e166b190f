// Vector arithmetic for kernels.cpp, which is compiled once per instruction set. Everything here has
// internal linkage, so that no copy is shared between those builds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "common/portable.h"

namespace isogloss {
namespace {

constexpr int lanes = ISOGLOSS_LANES;
using FloatVector = float __attribute__((vector_size(lanes * 4)));
using IntVector = int32_t __attribute__((vector_size(lanes * 4)));
using UnalignedFloatVector = float __attribute__((vector_size(lanes * 4), aligned(4), may_alias));
using UnalignedIntVector = int32_t __attribute__((vector_size(lanes * 4), aligned(4), may_alias));

#define ISOGLOSS_INLINE __attribute__((always_inline)) inline
#define ISOGLOSS_UNROLL _Pragma("GCC unroll 16")

ISOGLOSS_INLINE FloatVector load(const float* from) {
  return *reinterpret_cast<const UnalignedFloatVector*>(from);
}
ISOGLOSS_INLINE void store(float* to, FloatVector value) {
  *reinterpret_cast<UnalignedFloatVector*>(to) = value;
}
ISOGLOSS_INLINE IntVector load(const int32_t* from) {
  return *reinterpret_cast<const UnalignedIntVector*>(from);
}
ISOGLOSS_INLINE void store(int32_t* to, IntVector value) {
  *reinterpret_cast<UnalignedIntVector*>(to) = value;
}
ISOGLOSS_INLINE FloatVector splat(float value) { return value - FloatVector{}; }
ISOGLOSS_INLINE IntVector splat(int32_t value) { return value - IntVector{}; }
ISOGLOSS_INLINE FloatVector absolute(FloatVector x) { return FloatVector(IntVector(x) & 0x7FFFFFFF); }
ISOGLOSS_INLINE FloatVector applyMask(IntVector mask, FloatVector x) {
  return FloatVector(IntVector(x) & mask);
}

template <int... lane>
ISOGLOSS_INLINE FloatVector toFloatVector(std::integer_sequence<int, lane...>) {
  return FloatVector{float(lane)...};
}
constexpr auto laneSequence = std::make_integer_sequence<int, lanes>();
ISOGLOSS_INLINE FloatVector getLaneIndices() { return toFloatVector(laneSequence); }

template <int distance, class Vector, int... lane>
ISOGLOSS_INLINE Vector swapLanes(Vector x, std::integer_sequence<int, lane...>) {
  return __builtin_shufflevector(x, x, (lane ^ distance)...);
}

// Combines all lanes whose indices are equal modulo `period`, into each of those lanes.
template <int period = 1, int distance = lanes / 2, class Vector, class Combine>
ISOGLOSS_INLINE Vector reduceLanes(Vector x, Combine combine) {
  if constexpr (distance < period) {
    return x;
  } else {
    return reduceLanes<period, distance / 2>(combine(x, swapLanes<distance>(x, laneSequence)), combine);
  }
}

constexpr auto add = [](FloatVector a, FloatVector b) { return a + b; };
constexpr auto maximum = [](FloatVector a, FloatVector b) { return a > b ? a : b; };

ISOGLOSS_INLINE float reduceSum(FloatVector x) { return reduceLanes(x, add)[0]; }

// Bit i is set where a[i] >= b[i].
ISOGLOSS_INLINE uint32_t compareGreaterEqual(FloatVector a, FloatVector b) {
#if defined(__AVX512F__) && ISOGLOSS_LANES == 16
  return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#elif defined(__AVX2__) && ISOGLOSS_LANES == 8
  return _mm256_movemask_ps(FloatVector(a >= b));
#else
  const IntVector comparison = a >= b;
  uint32_t bits = 0;
  for (int lane = 0; lane < lanes; lane++) bits |= comparison[lane] & 1u << lane;
  return bits;
#endif
}

// Exchanges the off-diagonal blocks of side `size` between two rows of a square.
template <int size, int... lane>
ISOGLOSS_INLINE void exchangeBlocks(FloatVector& upper, FloatVector& lower,
                                    std::integer_sequence<int, lane...>) {
  const FloatVector a = upper, b = lower;
  upper = __builtin_shufflevector(a, b, (lane & size ? lanes + lane - size : lane)...);
  lower = __builtin_shufflevector(a, b, (lane & size ? lanes + lane : lane + size)...);
}

// Stores the sums of the lanes of four vectors, with far fewer shuffles than four calls of reduceSum.
ISOGLOSS_INLINE void storeFourSums(float* to, FloatVector (&x)[4]) {
  exchangeBlocks<2>(x[0], x[2], laneSequence);
  exchangeBlocks<2>(x[1], x[3], laneSequence);
  FloatVector even = x[0] + x[2], odd = x[1] + x[3];
  exchangeBlocks<1>(even, odd, laneSequence);
  const FloatVector sums = reduceLanes<4>(even + odd, add);
  __builtin_memcpy(to, &sums, 4 * sizeof(float));
}

template <int size = lanes / 2>
ISOGLOSS_INLINE void transpose(FloatVector (&square)[lanes]) {
  ISOGLOSS_UNROLL
  for (int row = 0; row < lanes; row++) {
    if (!(row & size)) exchangeBlocks<size>(square[row], square[row | size], laneSequence);
  }
  if constexpr (size > 1) transpose<size / 2>(square);
}

// The stride of the default dim as a compile-time constant: loops over such short rows are slow unless
// unrolled.
struct DefaultStride {
  constexpr operator int() const { return roundUp(100, lanes); }
};

template <class Function>
ISOGLOSS_INLINE void dispatchStride(int stride, Function function) {
  stride == DefaultStride() ? function(DefaultStride()) : function(stride);
}

// GCC compiles a comparison with a constant to a blend, which takes twice as long as these instructions.
ISOGLOSS_INLINE FloatVector clampMagnitude(FloatVector x, float limit) {
#if defined(__AVX2__) && ISOGLOSS_LANES == 8
  return _mm256_max_ps(_mm256_min_ps(x, splat(limit)), splat(-limit));
#else
  x = x < splat(limit) ? x : splat(limit);
  return x > splat(-limit) ? x : splat(-limit);
#endif
}

// The relative error is at most 4e-6. It divides, because reciprocal estimates differ between CPU vendors.
ISOGLOSS_INLINE FloatVector sigmoid(FloatVector x) {
  constexpr float roundingConstant = 12582912.f;
  const FloatVector power = clampMagnitude(x * -1.44269504f, 40);
  const FloatVector shifted = power + roundingConstant, f = power - (shifted - roundingConstant);
  const FloatVector fraction =
      1 + f * (0.69312420f + f * (0.24022349f + f * (0.05590643f + f * 0.00966637f)));
  using Bits = uint32_t __attribute__((vector_size(lanes * 4)));
  return 1 / (1 + FloatVector(Bits(fraction) + (Bits(shifted) << 23)));
}

}  // namespace
}  // namespace isogloss
