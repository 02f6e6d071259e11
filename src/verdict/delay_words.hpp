#pragma once

#include "verdict/root_cause.hpp"

namespace ranksight {

// A delay in plain sentences, with its evidence.
Finding finding_of(const Delay& delay, const WorkTable& table, const Scope& scope,
                   const std::optional<CriticalPath>& path);

}  // namespace ranksight
