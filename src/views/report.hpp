#pragma once

#include "analysis/census.hpp"
#include "analysis/profile.hpp"
#include "analysis/sites.hpp"
#include "analysis/traffic.hpp"
#include "fabric/summary.hpp"
#include "render/answer.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

struct Report {
  Census census;
  Profile profile;
  Sites sites;  // sorted by sort_heaviest_first
  Traffic traffic;
  std::optional<FabricSummary> fabric{};
  Verdict verdict{};
  std::vector<std::string> inputs{};  // as the user named them
};

// Its CSV is the profile, or of a fabric test the hosts.
Answer report_answer(const Report& report, const Trace& trace, const Top& top);

}  // namespace ranksight
