// The sums of a run that are compared with those of others. They do not refer to the run's trace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.hpp"
#include "analysis/traffic.hpp"

namespace ranksight {

struct FunctionTotal {
  std::string name;
  Role role{};
  std::uint64_t calls = 0;
  Int128 exclusive = 0;
  Int128 inclusive = 0;
  Int128 own = 0;             // exclusive, but with the libraries and small helpers that samples find below it
  Int128 most_own = 0;        // of one rank
  bool is_estimated = false;  // from the samples of a recording
};

struct RunTotals {
  std::optional<Time> span;  // none for an input without a timeline or without records
  bool sampled = false;
  std::vector<FunctionTotal> functions;  // by name
  std::vector<RankLoad> loads;
  Traffic traffic;
};

RunTotals run_totals(const Trace& trace, Time span, Profile profile, Traffic traffic);

// Moves the `own` time of minor functions to the callers that answer for them.
void credit_callers(const Trace& trace, const Profile& tree, RunTotals& totals);

}  // namespace ranksight
