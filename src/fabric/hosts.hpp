// Hosts, and groups of them, that are slow to most others.
#pragma once

#include <vector>

#include "fabric/findings.hpp"
#include "fabric/speeds.hpp"

namespace ranksight {

struct SlowHosts {
  HostFault fault;
  std::vector<std::size_t> members;  // one, except in a group
  float level;                       // the median speed in the slow direction
};

struct HostLevels {
  std::vector<float> out;  // each host's median speed to the others
  std::vector<float> in;
  float usual;  // the median host's
  std::vector<SlowHosts> slow;
};

HostLevels find_slow_hosts(const LogSquare& speeds);

struct SlowEndpoint {
  std::size_t endpoint;
  float level;
  float usual;  // of the ranks that have the same turn on their hosts
};

// Where hosts have several ranks, those that are slow to other hosts: the mean of a host would hide them.
std::vector<SlowEndpoint> find_slow_ranks(const FabricTest& by_rank);

}  // namespace ranksight
