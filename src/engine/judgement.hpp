#pragma once

#include "engine/run.hpp"
#include "inspect/losses.hpp"

namespace ranksight {

// A whole run's verdict, with what leads from it to places on the timeline. All of a team make it together.
struct Judgement {
  explicit Judgement(Run& run);

  Report report;
  const Graph& graph;
  std::unique_ptr<const Scope> scope;  // these are empty where there is no ledger
  std::unique_ptr<const WaitStates> waits;
  Losses losses;
};

}  // namespace ranksight
