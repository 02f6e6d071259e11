#pragma once

#include <string>

#include "analysis/sites.hpp"
#include "analysis/traffic.hpp"
#include "causes/scope.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// `sites` and `traffic` are of the scope. `step` names the function that marks the iterations; if empty it is looked
// for.
Verdict judge(const Scope& scope, const Sites& sites, const Traffic& traffic, const std::string& step);

}  // namespace ranksight
