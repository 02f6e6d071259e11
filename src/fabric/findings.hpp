// What can be wrong with a fabric. Bandwidths are MiB/s.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>
#include "fabric/test.hpp"

namespace ranksight {

enum class HostFault : std::uint8_t { node, sender, receiver, group };

struct CorruptData {
  std::vector<FabricExtra> flows;
};

// Hosts that each have the same fault, the worst first.
struct SlowNodes {
  struct Speeds {
    double out = 0;  // the median over the other hosts
    double in = 0;
  };

  HostFault fault = HostFault::node;
  std::vector<Speeds> speeds{};
  double share_of_usual = 0;  // of the worst
  double usual = 0;
};

// Hosts that are fast among themselves, and slow to and from the rest.
struct SlowGroup {
  double share_of_usual = 0;
  double usual = 0;
};

// From the finding's first host to its second.
struct SlowPair {
  bool both_ways = false;
  double share_of_usual = 0;
  double there = 0;
  double back = 0;
  std::optional<double> alone{};  // in a retest
  double typical_alone = 0;
};

// Only some ranks of one host.
struct SlowAdapter {
  double share_of_usual = 0;
  double usual = 0;
};

struct HighLatency {
  std::vector<FabricExtra> worst;  // of each of the finding's hosts
  double usual = 0;                // microseconds
};

struct FabricFinding {
  std::variant<CorruptData, SlowNodes, SlowGroup, SlowPair, SlowAdapter, HighLatency> facts;
  std::vector<std::string> hosts{};
  std::vector<Rank> ranks{};  // of the test
};

}  // namespace ranksight
