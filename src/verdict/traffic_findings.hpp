// What the messages alone show.
#pragma once

#include <vector>

#include "analysis/sites.hpp"
#include "analysis/traffic.hpp"
#include "verdict/scope.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// By rank: whether it talks to nearly all others, while they talk to few.
std::vector<bool> masters_of(const Traffic& traffic, const Scope& scope);

// tiny_messages and traffic_hub.
std::vector<Finding> traffic_findings(const Sites& sites, const Traffic& traffic, const Scope& scope);

}  // namespace ranksight
