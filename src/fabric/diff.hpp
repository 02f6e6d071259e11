// A fabric test beside its baseline, on the hosts that both have.
#pragma once

#include "fabric/summary.hpp"

namespace ranksight {

struct BandwidthChange {
  double before = 0;
  double after = 0;

  // -0.25 for a loss of a quarter; NaN if either is unknown.
  double relative() const { return before > 0 ? after / before - 1 : std::numeric_limits<double>::quiet_NaN(); }
};

struct HostChange {
  Endpoint endpoint{};
  BandwidthChange send{};
  BandwidthChange recv{};
};

struct PairChange {
  Endpoint from{};
  Endpoint to{};
  BandwidthChange bandwidth{};
};

struct FabricDiff {
  std::array<BandwidthFigures, directions.size()> before{};
  std::array<BandwidthFigures, directions.size()> after{};
  std::vector<HostChange> hosts{};  // the greatest loss first; ranks, if there is only one host
  std::vector<PairChange> pairs{};  // each host's pair with the greatest loss, the same way
  std::vector<std::string> only_before{};
  std::vector<std::string> only_after{};

  BandwidthChange harmonic_mean(Direction direction) const {
    return {before.at(raw(direction)).harmonic_mean, after.at(raw(direction)).harmonic_mean};
  }

  // Of the two harmonic means.
  double worst_change() const;
};

// Throws Error if they share fewer than two ranks.
FabricDiff diff_of(const FabricTest& before, const FabricTest& after);

}  // namespace ranksight
