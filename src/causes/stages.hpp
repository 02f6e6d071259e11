// Where start-up ends and shut-down begins.
#pragma once

#include <optional>

#include "causes/uses.hpp"
#include "store/stored_lane.hpp"

namespace ranksight {

// On the lane's own clock.
struct Stages {
  std::optional<Time> started{};   // the end of its first call that starts up
  std::optional<Time> stopping{};  // the begin of its last call that shuts down
};

// Reads from both ends of the lane, as far as it must.
Stages stages_of(const StoredLane& lane, const std::vector<ContextUse>& uses, bool has_start_up, bool has_shut_down);

}  // namespace ranksight
