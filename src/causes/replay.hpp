// The run played again with some work taken out. Each call keeps the time that it took to move its data, and waits for
// whatever it depends on, so a delay that is removed vanishes all along the chain of ranks that passed it on.
#pragma once

#include <span>
#include <vector>

#include <tuple>
#include "causes/foreign_causes.hpp"
#include "causes/outcome.hpp"
#include "causes/relief.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

class Replay {
 public:
  Replay(const Scope& scope, const WaitStates& waits);

  Outcome without(std::span<const Relief* const> reliefs) const;

 private:
  class Play;

  const Scope& scope_;
  const WaitStates& waits_;
  ForeignCauses foreign_;

  // By lane and call: how much later it begins, which is mostly below 0. Of a foreign lane, the wanted calls alone.
  std::vector<std::span<Time>> shifts_;
};

}  // namespace ranksight
