#pragma once

#include <cfloat>
#include <cmath>

#include "common/portable.h"

namespace isogloss {

// Returns 0 for a zero or non-finite vector. A product of two floats is exact in double precision, so the
// result is the same with or without fused multiply-add, and on every back end.
ISOGLOSS_HOST_DEVICE float computeInverseNorm(const float* vector, int dim) {
  constexpr int lanes = 8;
  double sums[lanes] = {}, sum = 0;
  int d = 0;
  for (; d + lanes <= dim; d += lanes) {
    for (int lane = 0; lane < lanes; lane++) {
      const double value = vector[d + lane];
      sums[lane] += value * value;
    }
  }
  for (; d < dim; d++) sum += double(vector[d]) * vector[d];
  for (const double part : sums) sum += part;
  const float inverse = float(1 / sqrt(sum));
  return inverse <= FLT_MAX ? inverse : 0;
}

}  // namespace isogloss
