#pragma once

#include "gpu/job.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// Gives a verdict that has its waits the ledger, the findings and the tables of a GPU job. `step` is as for `judge`.
void judge_gpus(const GpuJob& job, const Scope& scope, const WaitStates& waits, const std::string& step,
                Verdict& verdict);

}  // namespace ranksight
