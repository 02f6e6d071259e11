#pragma once

#include "verdict/evidence/delay.hpp"

namespace ranksight {

// The first step is uneven.
struct StartUp {
  static constexpr std::string_view kind = "start_up";
  static std::vector<Found<StartUp>> find(const Evidence& evidence);

  Delay delay;
};

}  // namespace ranksight
