// What the further measurements of ranksight-fabric tell.
#pragma once

#include <map>

#include "fabric/links.hpp"

namespace ranksight {

struct Retests {
  double control = 0;                                                  // what typical pairs get alone
  std::map<std::pair<std::size_t, std::size_t>, double> slow_alone{};  // by hosts, the lower first
  std::size_t cleared = 0;                                             // flows that are fast alone
};

// A retest overrules the tables: it takes from `links` what is fast alone, and adds what is slow alone.
Retests weigh_retests(const FabricTest& by_host, const HostLevels& hosts, std::vector<SlowLink>& links);

std::optional<FabricFinding> find_corruption(const FabricTest& test);
std::optional<FabricFinding> find_high_latency(const FabricTest& test);

}  // namespace ranksight
