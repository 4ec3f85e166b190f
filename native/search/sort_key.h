// The total order of neighbors as an integer key. A higher score has a higher key; ties go to the lower row.
#pragma once

#include <cstdint>
#include <cstring>

#include "common/portable.h"

namespace isogloss {

ISOGLOSS_HOST_DEVICE uint64_t packSortKey(float score, uint32_t row) {
  score += 0.f;  // normalizes -0 to +0
  uint32_t bits;
  memcpy(&bits, &score, sizeof bits);
  return uint64_t(bits >> 31 ? ~bits : bits | 0x80000000u) << 32 | ~row;
}

ISOGLOSS_HOST_DEVICE uint32_t unpackRow(uint64_t sortKey) { return ~uint32_t(sortKey); }

ISOGLOSS_HOST_DEVICE float unpackScore(uint64_t sortKey) {
  const uint32_t ordered = uint32_t(sortKey >> 32), bits = ordered >> 31 ? ordered & 0x7FFFFFFFu : ~ordered;
  float score;
  memcpy(&score, &bits, sizeof score);
  return score;
}

// Below the key of every score.
constexpr uint64_t paddingSortKey = 0;

// Below every cosine.
constexpr float noThreshold = -2;

}  // namespace isogloss
