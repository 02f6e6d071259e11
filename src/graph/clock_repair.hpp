#pragma once

#include <optional>
#include <vector>

#include "base/diagnostics.hpp"
#include "graph/graph.hpp"
#include "model/clock.hpp"
#include "model/trace.hpp"

namespace ranksight {

struct ClockRepair {
  std::vector<ClockCorrection> corrections{};  // for each rank; none if the clocks are left alone
  std::uint64_t impossible_before = 0;         // calls that end before what they wait for begins
  std::uint64_t impossible_after = 0;

  // Empty if there is nothing to say.
  std::optional<Warning> warning(const LaneTable& lanes) const;
};

// Finds an offset for each rank's clock, and a drift where offsets will not do. Clocks that agree with all messages and
// collectives are left alone. The rank with the median offset stays where it is.
ClockRepair repair_clocks(const Graph& graph, const Trace& trace);

}  // namespace ranksight
