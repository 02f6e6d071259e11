#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/integers.hpp"

namespace ranksight {

// Count, sum, least and greatest of some amounts.
struct Tally {
  Int128 total = 0;
  std::uint64_t count = 0;
  std::uint64_t min = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t max = 0;

  bool operator==(const Tally&) const = default;

  void add(std::uint64_t amount) { merge({amount, 1, amount, amount}); }

  void merge(const Tally& other) {
    total += other.total;
    count += other.count;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
};

}  // namespace ranksight
