#pragma once

#include "verdict/evidence/delay.hpp"

namespace ranksight {

// The others wait while one rank does a job of its own.
struct SerialPhase {
  static constexpr std::string_view kind = "serial_phase";
  static std::vector<Found<SerialPhase>> find(const Evidence& evidence);

  Delay delay;
};

}  // namespace ranksight
