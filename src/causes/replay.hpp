// The run played again with a cure. Each call keeps the time that it took to move its data, and waits for whatever it
// depends on, so a delay that is removed vanishes all along the chain of ranks that passed it on.
#pragma once

#include <span>
#include <vector>

#include <tuple>
#include "causes/foreign_causes.hpp"
#include "causes/outcome.hpp"
#include "causes/relief.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

struct Cure {
  std::vector<const Relief*> reliefs{};
  bool has_ideal_network = false;    // in the judged span, calls whose waiting is followed take no time but that
  bool forgets_other_ranks = false;  // those that are not chosen hold nobody up

  Cure& add(std::span<const Relief> more) {
    for (const Relief& relief : more) reliefs.push_back(&relief);
    return *this;
  }
};

class Replay {
 public:
  Replay(const Scope& scope, const WaitStates& waits);

  // Two at a time, where this process plays alone and has the memory.
  std::vector<Outcome> play(std::span<const Cure> cures) const;

 private:
  class Play;

  // By lane and call: how much later it begins, which is mostly below 0. Of a foreign lane, the wanted calls alone.
  using Shifts = std::vector<std::span<Time>>;

  const Scope& scope_;
  const WaitStates& waits_;
  ForeignCauses foreign_;
  std::vector<Shifts> shifts_;  // for each play that runs at a time
};

}  // namespace ranksight
