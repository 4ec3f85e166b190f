// Half precision in software, rounding to nearest even.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

struct __half {
  uint16_t bits;
};
struct __half2 {
  __half x, y;
};

inline float __half2float(__half half) {
  const uint32_t magnitude = half.bits & 0x7FFF;
  const uint32_t bits =
      uint32_t(half.bits >> 15) << 31 | magnitude << 13 | (magnitude >= 0x7C00 ? 0x7F800000 : 0);
  float value;
  memcpy(&value, &bits, sizeof value);
  // Shifted into a float, a subnormal half would be a subnormal float, and slow.
  if (magnitude < 0x400) return std::copysign(float(magnitude) * 0x1p-24f, value);
  return value * 0x1p112f;
}

inline __half __float2half_rn(float value) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  const float size = std::fabs(value);
  if (!(size < 65520)) return {uint16_t(sign | (std::isnan(value) ? 0x7E00 : 0x7C00))};
  const int exponent = size < 0x1p-14f ? -14 : std::ilogb(size);
  return {uint16_t(sign | (((exponent + 14) << 10) + int(std::rint(std::ldexp(size, 10 - exponent)))))};
}

inline __half2 __floats2half2_rn(float low, float high) {
  return {__float2half_rn(low), __float2half_rn(high)};
}
