// The ledger over time and by rank. It is of main threads, or of GPUs. Only the whole run's replays can tell why a rank
// waits, so all waiting has the cause that the ledger gives most of it.
#pragma once

#include "causes/ledger.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

using CauseTimes = std::array<Time, cause_count>;

struct Losses {
  Time bin = 1;
  std::vector<std::array<double, cause_count>> over_time{};  // shares of all workers, from time 0
  std::vector<CauseTimes> by_rank{};                         // by position
  std::vector<std::uint32_t> groups{};                       // of ranks that spend their time alike; 0 loses most

  Time lost_by(std::size_t rank) const;
};

// All of a team call it.
Losses losses_of(const Scope& scope, const WaitStates& waits, const Ledger& ledger);

}  // namespace ranksight
