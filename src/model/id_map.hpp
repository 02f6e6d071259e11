#pragma once

#include <vector>
#include "model/ids.hpp"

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

}  // namespace ranksight
