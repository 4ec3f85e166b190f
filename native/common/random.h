// Counter-based RNG: each value depends only on a key and a position, so results are independent of
// threading.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/portable.h"

namespace isogloss {

constexpr uint64_t goldenRatio = 0x9E3779B97F4A7C15ull;

// The SplitMix64 generator's output for state `x`.
ISOGLOSS_HOST_DEVICE uint64_t splitMix64(uint64_t x) {
  x += goldenRatio;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBull;
  return x ^ (x >> 31);
}

ISOGLOSS_HOST_DEVICE uint64_t hashCounter(uint64_t key, uint64_t position) {
  return splitMix64(key + position * goldenRatio);
}

inline uint64_t hashText(std::string_view text) {
  uint64_t hash = text.size();
  for (unsigned char byte : text) hash = splitMix64(hash ^ byte);
  return hash;
}

// A keyed permutation of 0..size-1 without a table: a Feistel network with cycle walking.
class Permutation {
 public:
  Permutation(uint64_t size, uint64_t key) : size_(size), key_(key) {
    while ((uint64_t(1) << (2 * halfBits_)) < size) halfBits_++;
  }

  ISOGLOSS_HOST_DEVICE uint64_t operator[](uint64_t index) const {
    const uint64_t mask = (uint64_t(1) << halfBits_) - 1;
    do {
      uint64_t left = index >> halfBits_, right = index & mask;
      for (uint64_t round = 0; round < 4; round += 2) {
        left ^= hashCounter(key_, right * 4 + round) & mask;
        right ^= hashCounter(key_, left * 4 + round + 1) & mask;
      }
      index = left << halfBits_ | right;
    } while (index >= size_);
    return index;
  }

 private:
  uint64_t size_, key_;
  int halfBits_ = 1;
};

}  // namespace isogloss
