// What is measured beyond mpiGraph's tables. All ranks call each function together, and rank 0 prints its lines.
#pragma once

#include <cstddef>
#include <vector>

#include "probe/fabric/meter.hpp"
#include "probe/fabric/world.hpp"

namespace ranksight::fabric {

// One rank's results, by peer.
struct Row {
  std::vector<double> send;
  std::vector<double> recv;
  std::vector<double> latency;
  int changed_from = -1;  // the peer from which the most messages arrived changed
  Measured changed{};
};

// What a Meter must hold for `sweep_sizes`.
constexpr std::size_t sweep_bytes = std::size_t{8} << 20U;

void print_latencies(const World& world, const Row& row);
void sweep_sizes(const World& world, const Settings& settings, Meter& meter);
void retest_suspects(const World& world, const Settings& settings, const Row& row, Meter& meter);

// Whether any message arrived changed.
bool print_corruption(const World& world, const Row& row);

}  // namespace ranksight::fabric
