#pragma once

#include "verdict/evidence/delay.hpp"

namespace ranksight {

// Many ranks have extra work, and none stands out among them.
struct Imbalance {
  static constexpr std::string_view kind = "imbalance";
  static std::vector<Found<Imbalance>> find(const Evidence& evidence);

  Delay delay;
};

}  // namespace ranksight
