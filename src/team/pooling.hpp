// Joins what the processes of a team have each learnt of one run.
#pragma once

#include <vector>

#include "model/id_map.hpp"
#include "model/trace.hpp"
#include "team/team.hpp"

namespace ranksight {

// For processes that have met different lanes, before the table is sealed: adds those of the others, and names each
// lane's reader. Returns, for each process, what its lanes' ids have to be raised by to be this one's.
std::vector<std::uint32_t> pool_lanes(LaneTable& lanes, Team& team);

// Of a sealed table.
void pool_extents(LaneTable& lanes, Team& team);

// Once the run is read. All get all functions, contexts, sites and extents; the leader also gets the warnings and the
// allocation reports. Returns the way from this process's ids to the leader's.
IdMap pool_trace(Trace& trace, Team& team);

}  // namespace ranksight
