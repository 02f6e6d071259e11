#pragma once

#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// Much time goes on moving large messages.
struct BandwidthBound {
  static constexpr std::string_view kind = "bandwidth_bound";
  static std::vector<Found<BandwidthBound>> find(const Evidence& evidence);

  CallCost cost{};
};

}  // namespace ranksight
