#pragma once

#include "verdict/evidence/finding.hpp"

namespace ranksight {

// In a run that loses much time, most of the traffic goes to one rank.
struct TrafficHub {
  static constexpr std::string_view kind = "traffic_hub";
  static std::vector<Found<TrafficHub>> find(const Evidence& evidence);

  Int128 bytes = 0;
  Int128 messages = 0;
  std::size_t senders = 0;
  double share_of_bytes = 0;
};

}  // namespace ranksight
