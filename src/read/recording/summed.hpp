#pragma once

#include "model/recorded.hpp"
#include "read/recording/lanes.hpp"

namespace ranksight::recording {

// Adds what a thread keeps as sums alone, if anything. Threads must come by their lanes' ids.
void add_sums(const RecordedThread& thread, const RunStacks& stacks, Trace& trace, Recorded& recorded);

}  // namespace ranksight::recording
