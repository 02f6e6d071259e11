#pragma once

#include "causes/wait_states.hpp"

namespace ranksight {

// Goes back from the rank that ends last, and at each wait over to the rank that was waited for. Time is put down to
// the innermost function of that rank's main thread.
CriticalPath critical_path_of(const Scope& scope, const WaitStates& waits);

}  // namespace ranksight
