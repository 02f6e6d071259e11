// The plain facts of a run, which take no pass over its events.
#pragma once

#include "analysis/sites.hpp"
#include "causes/lane_use.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

Judged judged_part(const Scope& scope, const Traffic& traffic);
Gaps gaps_in(const Scope& scope);
Ties ties_in(const Scope& scope);
std::vector<MessageSite> message_sites_of(const Sites& sites, const Trace& trace);
std::optional<Iterations> iterations_of(const WorkTable& table);

// These are empty if the loss is small.
std::optional<BlamelessLoss> loss_to_cooperation(const Scope& scope, const std::vector<LaneUse>& main_threads);
std::optional<GpuLoss> loss_of(const std::vector<GpuUse>& gpus);

}  // namespace ranksight
