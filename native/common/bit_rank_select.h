#pragma once

#include <cstdint>

#include "common/portable.h"

namespace isogloss {

// Branch-free population count and select on a 64-bit word. The bits are random, so branches would
// mispredict.
class BitRankSelect {
 public:
  ISOGLOSS_HOST_DEVICE explicit BitRankSelect(uint64_t bits) : bits_(bits) {
    bits -= bits >> 1 & 0x55 * lowBitOfEachByte;
    bits = (bits & 0x33 * lowBitOfEachByte) + (bits >> 2 & 0x33 * lowBitOfEachByte);
    prefixSums_ = ((bits + (bits >> 4)) & 0x0F * lowBitOfEachByte) * lowBitOfEachByte;
  }

  ISOGLOSS_HOST_DEVICE uint64_t count() const { return prefixSums_ >> 56; }

  // The index of the set bit that has `rank` set bits below it.
  ISOGLOSS_HOST_DEVICE int selectBit(uint64_t rank) const {
    const int shift = 8 * countBytesAtMost(prefixSums_, rank);
    // Expands that byte's bits to one byte each, and repeats the search.
    const uint64_t expandedBits = (bits_ >> shift & 0xFF) * lowBitOfEachByte & 0x8040201008040201;
    const uint64_t ones = (expandedBits + 0x7F * lowBitOfEachByte) >> 7 & lowBitOfEachByte;
    return shift + countBytesAtMost(ones * lowBitOfEachByte, rank - (prefixSums_ << 8 >> shift & 0xFF));
  }

 private:
  static constexpr uint64_t lowBitOfEachByte = 0x0101010101010101;

  ISOGLOSS_HOST_DEVICE static int countBytesAtMost(uint64_t bytes, uint64_t limit) {
    return int((((0x80 + limit) * lowBitOfEachByte - bytes) >> 7 & lowBitOfEachByte) * lowBitOfEachByte >>
               56);
  }

  uint64_t bits_, prefixSums_;  // byte i of prefixSums_ counts the set bits in bytes 0 to i
};

}  // namespace isogloss
