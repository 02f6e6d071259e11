#pragma once

#include "engine/run.hpp"

namespace ranksight {

// The run behind a viewer. Any thread may read it.
struct ServedRun {
  const Run& engine;
  Census census;
  std::vector<Warning> warnings{};
  Window first_window{};  // what the command line asked to see
  std::string first_ranks{};
  const Index& index = engine.index();
  const Clocks& clocks = engine.clocks();
};

// It comes later, since it takes a pass over all events.
struct Judgement {
  Report report;
  const Graph& graph;

  static Judgement of(Run& run) { return {run.report({}), run.graph()}; }
};

}  // namespace ranksight
