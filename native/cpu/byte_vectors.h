// 8-bit arithmetic for AVX2 and AVX-512. A quad is a 32-bit lane that holds four bytes.
#pragma once

#include "cpu/gemm.h"

#if defined(__AVX512BW__) && ISOGLOSS_LANES == 16
#define ISOGLOSS_X86(name, a, b) _mm512_##name(__m512i(a), __m512i(b))
#elif ISOGLOSS_LANES == 8
#define ISOGLOSS_X86(name, a, b) _mm256_##name(__m256i(a), __m256i(b))
#endif

namespace isogloss {
namespace {

using ShortVector = uint16_t __attribute__((vector_size(lanes * 4)));
using ByteVector = uint8_t __attribute__((vector_size(lanes * 4)));

// Truncates four rows to unsigned bytes. Quad 4 * i + r holds lanes 4 * i to 4 * i + 3 of row r.
ISOGLOSS_INLINE IntVector packRowQuads(const FloatVector (&rows)[4]) {
  const auto truncate = [&](int row) { return __builtin_convertvector(rows[row], IntVector); };
  return IntVector(ISOGLOSS_X86(packus_epi16, ISOGLOSS_X86(packs_epi32, truncate(0), truncate(1)),
                                ISOGLOSS_X86(packs_epi32, truncate(2), truncate(3))));
}

template <int... byte>
ISOGLOSS_INLINE IntVector transposeBytes(ByteVector x, std::integer_sequence<int, byte...>) {
  return IntVector(__builtin_shufflevector(x, x, (byte / 16 * 16 + byte % 4 * 4 + byte / 4 % 4)...));
}

// From the layout of packRowQuads to one in which quad i holds lane i of the four rows.
ISOGLOSS_INLINE IntVector toColumnQuads(IntVector rowQuads) {
  return transposeBytes(ByteVector(rowQuads), std::make_integer_sequence<int, lanes * 4>());
}

// Multiplies quads of unsigned bytes by quads of signed bytes. Each half of a quad has its own 16-bit sum,
// which doubles the rate of 32-bit sums. Sums wrap around, so only their final values must be in range.
template <bool isLeftUnsigned>
struct ByteProduct {
  using Sum = ShortVector;
  // A product needs one more register than a fused multiply-add.
  static constexpr int maxPanelWidth = lanes == 16 ? 4 : 2;

  ISOGLOSS_INLINE static Sum multiply(IntVector left, IntVector right) {
    return Sum(isLeftUnsigned ? ISOGLOSS_X86(maddubs_epi16, left, right)
                              : ISOGLOSS_X86(maddubs_epi16, right, left));
  }
};

ISOGLOSS_INLINE FloatVector addHalves(ShortVector sums) {
  return __builtin_convertvector(IntVector(ISOGLOSS_X86(madd_epi16, sums, ShortVector{} + 1)), FloatVector);
}

}  // namespace
}  // namespace isogloss
