#pragma once

#include <string>

#include <functional>
#include "analysis/call_sites.hpp"
#include "analysis/sites.hpp"
#include "analysis/traffic.hpp"
#include "causes/scope.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// The run's tables, of the same ranks and window as the scope.
struct RunTables {
  const Sites& sites;
  const Traffic& traffic;
  std::function<CallSites()> call_sites;  // is asked at most once, and only if much time goes on such calls
};

// `step` names the function that marks the iterations; if empty it is looked for.
Verdict judge(const Scope& scope, const RunTables& tables, const std::string& step);

}  // namespace ranksight
