#pragma once

#include "verdict/evidence/finding.hpp"

namespace ranksight {

// The job's own messages are slow to or from one host, or on one link. The focus has the hosts, a link's sender first.
struct SlowNetwork {
  static constexpr std::string_view kind = "slow_node";
  static std::vector<Found<SlowNetwork>> find(const Evidence& evidence);

  enum class Fault : std::uint8_t { host, sender, link };

  Fault fault = Fault::host;
  CallPlace call{};
  double slowdown = 0;  // against messages of the same size between other hosts
  double bytes = 0;     // of the slow calls
  Int128 moving = 0;
  std::uint64_t calls = 0;
  std::vector<std::string> or_link{};  // the hosts of a link that would explain the same
};

}  // namespace ranksight
