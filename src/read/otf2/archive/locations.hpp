#pragma once

#include "model/lanes.hpp"
#include "read/otf2/archive/definitions.hpp"

namespace ranksight::otf2 {

// Adds a lane for each location, whose id is the lane's `tiebreak`, and seals the table.
void add_lanes(const Definitions& definitions, LaneTable& lanes);

}  // namespace ranksight::otf2
