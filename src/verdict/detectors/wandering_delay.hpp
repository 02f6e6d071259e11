#pragma once

#include "verdict/evidence/delay.hpp"

namespace ranksight {

// Now one rank and now another is late.
struct WanderingDelay {
  static constexpr std::string_view kind = "wandering_delay";
  static std::vector<Found<WanderingDelay>> find(const Evidence& evidence);

  Delay delay;
  std::size_t delays = 0;
  double time = 0;  // of all together
};

}  // namespace ranksight
