// The plain facts of a run, which take no pass over its events.
#pragma once

#include "analysis/sites.hpp"
#include "causes/scope.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

Judged judged_part(const Scope& scope, const Traffic& traffic);
Gaps gaps_in(const Scope& scope);
Ties ties_in(const Scope& scope);
std::vector<MessageSite> message_sites_of(const Sites& sites, const Trace& trace);
std::optional<Iterations> iterations_of(const WorkTable& table);

}  // namespace ranksight
