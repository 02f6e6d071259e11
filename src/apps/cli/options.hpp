#pragma once

#include <string>
#include <vector>

#include "apps/cli/flags.hpp"
#include "base/parallel.hpp"
#include "base/workspace.hpp"
#include "guard/traces.hpp"
#include "render/answer.hpp"

namespace ranksight {

// What every command takes.
struct Options {
  std::vector<std::string> inputs;
  OutputFormat format = OutputFormat::text;
  std::string output;
  OutputKind output_kind = OutputKind::other;
  std::vector<std::string> further_outputs;  // the files that the command's own flags name
  Window window;                             // in the run's time
  std::string ranks;
  std::string hosts;
  Top top;
  std::size_t jobs = default_workers();
  Workspace workspace;
  bool repair_clocks = true;
  bool strict = false;
  bool quiet = false;

  std::vector<Flag> flags();
};

// For a command that is about the whole run. Throws UsageError.
void refuse_filters(const Options& options, std::string_view command);

}  // namespace ranksight
