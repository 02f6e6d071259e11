#pragma once

#include "verdict/evidence/delay.hpp"

namespace ranksight {

// One rank's extra work holds the others up.
struct SlowRank {
  static constexpr std::string_view kind = "slow_rank";
  static std::vector<Found<SlowRank>> find(const Evidence& evidence);

  Delay delay;
  std::vector<Rank> saved_with{};  // the ranks that the saving needs mended, itself included
};

}  // namespace ranksight
