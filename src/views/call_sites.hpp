#pragma once

#include "analysis/call_sites.hpp"
#include "model/trace.hpp"
#include "render/answer.hpp"

namespace ranksight {

// `ranks` is how many the spreads cover.
Answer call_sites_answer(const CallSites& sites, std::size_t ranks, const Trace& trace, const Top& top);

}  // namespace ranksight
