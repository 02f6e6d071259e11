#pragma once

#include "causes/wait_states.hpp"

namespace ranksight {

// Of the calls that the chosen ranks begin in the window that was asked for. Of start-up and shut-down, only
// the waiting for the last rank to finish counts.
Waits summary_of(const Scope& scope, const WaitStates& states);

}  // namespace ranksight
