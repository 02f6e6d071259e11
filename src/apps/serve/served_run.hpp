#pragma once

#include "analysis/gaps.hpp"
#include "engine/judgement.hpp"
#include "views/short_names.hpp"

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
  std::vector<std::string> names = short_names(index.trace().functions);
  bool has_gaps = shows_gaps(index.trace());
  mutable std::optional<CallSites> call_sites{};  // once asked for; only the routes of tables use it
};

}  // namespace ranksight
