#pragma once

#include <string>
#include <vector>
#include "base/workspace.hpp"
#include "engine/guard.hpp"
#include "model/ids.hpp"

namespace ranksight {

// A file that the caller is going to write.
struct PlannedOutput {
  std::string path;  // empty for none
  OutputKind kind = OutputKind::other;
};

// The part of a run that an answer is about.
struct Filter {
  Window window{};      // in the run's time
  std::string ranks{};  // as in "0-3,8"
  std::string hosts{};  // a shell pattern

  bool is_filtered() const { return !window.is_everything() || !ranks.empty() || !hosts.empty(); }
};

// Which run to open, and which part of it to answer on.
struct RunRequest : Filter {
  std::vector<std::string> inputs{};
  bool repair_clocks = true;
  Workspace workspace{};
  std::string source_folder{};           // in which the user allows source files to be looked for
  std::vector<PlannedOutput> outputs{};  // refused before any work if they would replace a trace
};

}  // namespace ranksight
