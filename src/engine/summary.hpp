#pragma once

#include "engine/run.hpp"
#include "study/run_summary.hpp"

namespace ranksight {

// For a comparison with other runs. It outlives the run.
inline RunSummary summary_of(Run& run, const Report& report) {
  RunTotals totals = run_totals(run.trace(), run.clocks().span(), report.profile, report.traffic);
  if (std::ranges::any_of(totals.functions, &FunctionTotal::is_estimated))
    credit_callers(run.trace(), run.profile(true), totals);
  return summarise_run(run.request().inputs.front(), run.trace().format, std::move(totals), report.verdict);
}

}  // namespace ranksight
