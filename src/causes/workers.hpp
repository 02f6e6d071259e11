// The threads that each rank computes on, and what they do with their time.
#pragma once

#include "causes/lane_use.hpp"
#include "causes/thread_team.hpp"

namespace ranksight {

struct RankUse {
  LaneUse main;                   // if it has helpers, the time that it waits for them counts as its functions' work
  std::vector<UseTimes> helpers;  // the other threads that share its work
  ThreadTeam workers;             // empty without helpers

  static auto members(auto& self) { return std::tie(self.main, self.helpers, self.workers); }
};

// By chosen rank.
std::vector<RankUse> use_of_ranks(const Scope& scope, const WaitStates& waits);

}  // namespace ranksight
