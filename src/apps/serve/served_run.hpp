#pragma once

#include <functional>

#include "graph/sync_graph.hpp"
#include "store/index.hpp"
#include "views/report.hpp"

namespace ranksight {

// The run behind a viewer. Any thread may read it.
struct ServedRun {
  const Index& index;
  const Clocks& clocks;
  const Workspace& workspace;
  Census census;
  std::vector<std::string> inputs{};
  std::vector<Warning> warnings{};
  Window first_window{};  // what the command line asked to see
  std::string first_ranks{};
};

// It comes later, since it takes a pass over all events.
struct Judgement {
  SyncGraph graph;
  Report report;
};

}  // namespace ranksight
