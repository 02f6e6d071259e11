// The run played again with some work taken out. Each call keeps the time that it took to move its data, and waits for
// whatever it depends on, so a delay that is removed vanishes all along the chain of ranks that passed it on.
#pragma once

#include <span>
#include <vector>

#include <tuple>
#include "verdict/excess.hpp"
#include "verdict/foreign_causes.hpp"
#include "verdict/wait_states.hpp"

namespace ranksight {

// The work taken out of one rank: up to the begin of each of its calls, and last in all.
struct Relief {
  std::uint32_t rank = 0;
  std::span<Time> removed;
};

// The excesses are of one rank. Only its owner gets the amounts.
Relief relief_from(std::span<const Excess> excesses, const WorkTable& table, const Scope& scope);

// The waiting is that which is spared, against the recorded run.
struct Outcome {
  Time end = 0;
  std::vector<Int128> spared_by_rank;
  std::vector<Int128> spared_by_cause;  // by the rank that arrived last
  std::vector<Int128> spared_by_function;

  static auto members(auto& self) {
    return std::tie(self.end, self.spared_by_rank, self.spared_by_cause, self.spared_by_function);
  }
};

class WhatIf {
 public:
  WhatIf(const Scope& scope, const WaitStates& waits);

  Outcome without(std::span<const Relief> reliefs) const;

 private:
  class Play;

  const Scope& scope_;
  const WaitStates& waits_;
  ForeignCauses foreign_;

  // By rank and call: how much later it begins, which is mostly below 0. Of a foreign rank, the wanted calls alone.
  std::vector<std::span<Time>> shifts_;
};

}  // namespace ranksight
