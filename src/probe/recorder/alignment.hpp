#pragma once

#include "probe/journal/journal.hpp"

namespace ranksight::probe {

// Both are collective over the world.

// Gives every recording its rank, and rank 0's id for the run.
[[gnu::noinline]] void agree_on_run(Journal& journal);

// Records how far this host's clock is from rank 0's. Hosts pass it on down a tree, in about log2(hosts) rounds.
[[gnu::noinline]] void align_clocks(Journal& journal);

}  // namespace ranksight::probe
