#pragma once

#include "verdict/verdict.hpp"

namespace ranksight {

// Puts the findings into the verdict: a job that did not finish first, and then by what they cost.
void rank_findings(std::vector<Finding> findings, Verdict& verdict);

}  // namespace ranksight
