#pragma once

#include "engine/run.hpp"
#include "study/run_summary.hpp"

namespace ranksight {

// For a comparison with other runs. It outlives the run.
inline RunSummary summary_of(const Run& run, const Report& report) {
  return summarise_run(run.request().inputs.front(), run.trace().format,
                       run_totals(run.trace(), run.clocks().span(), report.profile, report.traffic), report.verdict);
}

}  // namespace ranksight
