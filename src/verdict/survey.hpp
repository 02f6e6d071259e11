// The plain facts of a run, which take no pass over its events.
#pragma once

#include "analysis/sites.hpp"
#include "causes/workers.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// How many others each rank sends to or receives from, by its position.
std::vector<std::size_t> partners_in(const Traffic& traffic, const LaneTable& lanes);

Judged judged_part(const Scope& scope, const Traffic& traffic);
Gaps gaps_in(const Scope& scope);
Ties ties_in(const Scope& scope);

// Empty unless the run is a recording.
std::vector<RankCores> cores_of_ranks(const Scope& scope, const std::vector<RankUse>& ranks);
std::vector<MessageSite> message_sites_of(const Sites& sites, const Trace& trace);
std::optional<Iterations> iterations_of(const WorkTable& table);

}  // namespace ranksight
