// Joins what the processes of a team have each learnt of one run.
#pragma once

#include <vector>

#include "model/trace.hpp"
#include "team/team.hpp"

namespace ranksight {

// From the ids of one process to those of another. An empty map changes none.
struct IdMap {
  std::vector<FunctionId> functions;
  std::vector<ContextId> contexts;
  std::vector<SiteId> sites;
  std::vector<LaneId> lanes;

  FunctionId of(FunctionId id) const { return functions.empty() ? id : functions[raw(id)]; }
  ContextId of(ContextId id) const { return contexts.empty() ? id : contexts[raw(id)]; }
  SiteId of(SiteId id) const { return sites.empty() ? id : sites[raw(id)]; }
  LaneId of(LaneId id) const { return lanes.empty() ? id : lanes[raw(id)]; }
};

// For processes that have met different lanes, before the table is sealed: adds those of the others, and names each
// lane's reader. Returns, for each process, what its lanes' ids have to be raised by to be this one's.
std::vector<std::uint32_t> pool_lanes(LaneTable& lanes, Team& team);

// Once the run is read. All get all functions, contexts, sites and extents; the leader also gets the warnings and the
// allocation reports. Returns the way from this process's ids to the leader's.
IdMap pool_trace(Trace& trace, Team& team);

}  // namespace ranksight
