// What is worth a sentence, but is no finding.
#pragma once

#include <string>
#include <vector>

#include "verdict/lane_use.hpp"

namespace ranksight {

// Where much time goes that no rank is to blame for.
std::vector<std::string> notes_on_losses(const Scope& scope, const std::vector<LaneUse>& main_threads,
                                         const Verdict& verdict);

// What the trace lacks, and how that weakens the verdict.
std::vector<std::string> notes_on_evidence(const Scope& scope);

// On the ranks and the time that were not recorded. Empty if the run is whole.
std::vector<std::string> notes_on_missing_parts(const Scope& scope);

}  // namespace ranksight
