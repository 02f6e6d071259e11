#pragma once

#include "apps/cli/session.hpp"
#include "views/report.hpp"

namespace ranksight {

struct ReportQuestion {
  Window window{};
  std::string step{};
  bool by_host = false;
};

// The session must have been opened for judging. Leaves the run's graph in `graph`.
Report make_report(Session& session, const ReportQuestion& question, SyncGraph& graph);

}  // namespace ranksight
