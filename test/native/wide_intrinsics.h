// Replaces the AVX-512 intrinsics of cpu/byte_vectors.h. Each applies its 128-bit form to four blocks.
#pragma once

#include <immintrin.h>

template <class A, class B, class Operation>
inline __m512i applyToBlocks(A a, B b, Operation operation) {
  __m128i left[4], right[4];
  __builtin_memcpy(left, &a, sizeof left);
  __builtin_memcpy(right, &b, sizeof right);
  for (int i = 0; i < 4; i++) left[i] = operation(left[i], right[i]);
  __m512i result;
  __builtin_memcpy(&result, left, sizeof result);
  return result;
}

#define ISOGLOSS_X86(name, a, b) applyToBlocks(a, b, [](__m128i x, __m128i y) { return _mm_##name(x, y); })
