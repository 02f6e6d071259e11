// Draws up the ledger. What a worker does is measured; replays split the time in which it is held up by other ranks.
#pragma once

#include "causes/ledger.hpp"
#include "causes/pricer.hpp"

namespace ranksight {

// The ranks' work, shared evenly in each step.
struct EvenWork {
  std::vector<Relief> reliefs;        // of those with more than their share; the others' waiting takes it up
  std::optional<Time> most_in_turns;  // if the steps are not known, all that can be put down to the order of the work
};

struct Accounts {
  Ledger ledger;
  std::vector<Int128> idle_in_rank;  // by rank: its part of `threads`
  Outcome on_ideal_network;
};

// What an ideal network removes is `transfer`, and what even work then removes is `imbalance`. The rest is
// `serialisation`. Where ranks are missing, waiting for them cannot be told from moving data.
Accounts accounts_of_threads(const Scope& scope, const std::vector<RankUse>& ranks, const Pricer& pricer,
                             const EvenWork& even, bool lacks_ranks);

}  // namespace ranksight
