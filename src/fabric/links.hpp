// Pairs of hosts that are slower than their place in the fabric, and the traffic beside them, explain.
#pragma once

#include "fabric/hosts.hpp"

namespace ranksight {

struct SlowLink {
  std::size_t from;
  std::size_t to;
  float drop;  // below like pairs
  bool both_ways;
};

struct SlowLinks {
  std::vector<SlowLink> links;  // the worst first
  std::size_t congested = 0;    // pairs that are as slow, but so many that chance or routing explains them
};

// The faults of hosts are taken out of `speeds` first.
SlowLinks find_slow_links(LogSquare speeds, const HostLevels& hosts);

}  // namespace ranksight
