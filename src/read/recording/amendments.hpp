// Messages are paired by their order, which two things upset that a recorder learns too late or not at all: that a send
// is cancelled, and which message a receive with a wildcard took if its end has no status.
#pragma once

#include "read/recording/groups.hpp"

namespace ranksight::recording {

// Leaves such sends out of the processes' files, and gives such receives their ends. `members` are those processes'.
// It takes a pass over the events, if there are any of either.
void amend_messages(std::span<Process> processes, std::span<const Member> members);

}  // namespace ranksight::recording
