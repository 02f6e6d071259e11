#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <tuple>
#include "model/ids.hpp"

namespace ranksight {

// How an amount is shared among ranks. A rank without any counts as 0, and ties go to the lowest rank.
struct Spread {
  Int128 total = 0;
  Int128 mean = 0;
  Int128 min = 0;
  Int128 max = 0;
  Rank min_rank = no_rank;
  Rank max_rank = no_rank;

  bool operator==(const Spread&) const = default;
};

class SpreadSum {
 public:
  // At most once for a rank. The amount is not negative.
  void add(Rank rank, Int128 amount);
  void merge(const SpreadSum& other);

  // Over `ranks`, which rise and include all that were added.
  Spread over(std::span<const Rank> ranks);

  static auto members(auto& self) { return std::tie(self.extremes_, self.ranks_with_any_); }

 private:
  void cover(const Spread& other);

  Spread extremes_;
  std::vector<Rank> ranks_with_any_;
};

}  // namespace ranksight
