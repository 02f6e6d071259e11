// For the commands each of whose operands is a run.
#pragma once

#include <span>

#include "apps/cli/options.hpp"
#include "fabric/summary.hpp"
#include "study/run_summary.hpp"

namespace ranksight {

struct NamedRun {
  std::string input;
  std::string label;  // that its warnings begin with
};

struct SeveralRuns {
  std::vector<RunSummary> summaries;
  std::vector<SharedFabric> fabrics;  // of those that are fabric tests
  std::vector<Warning> warnings;
};

// One at a time. `step` is as for a report.
SeveralRuns read_runs(std::span<const NamedRun> runs, const std::string& step, const Options& options);

// Plans it as an output, so that it replaces no trace.
Options with_page(Options options, const std::string& path);

// "a, b, c and 4 more"
std::string some_inputs(std::span<const std::string> inputs);

}  // namespace ranksight
