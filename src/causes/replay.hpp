// The run played again with a cure. Each call keeps the time that it took to move its data, and waits for whatever it
// depends on, so a delay that is removed vanishes all along the chain of ranks that passed it on.
#pragma once

#include <span>
#include <vector>

#include "causes/cure.hpp"
#include "causes/foreign_causes.hpp"
#include "causes/outcome.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

class Replay {
 public:
  Replay(const Scope& scope, const WaitStates& waits) : scope_(scope), waits_(waits), foreign_(scope, waits) {}

  // Several at a time, where this process plays alone.
  std::vector<Outcome> play(std::span<const Cure> cures) const;

 private:
  class Play;

  const Scope& scope_;
  const WaitStates& waits_;
  ForeignCauses foreign_;
};

}  // namespace ranksight
