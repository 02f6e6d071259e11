#pragma once

#include "verdict/verdict.hpp"

namespace ranksight {

// Gives each lost nanosecond of the verdict's ledger to at most one finding, the earliest that claims it. Puts those
// that are left with enough into the verdict: a job that did not finish first, and then by what they cost.
void rank_findings(std::vector<Finding> findings, Verdict& verdict);

}  // namespace ranksight
