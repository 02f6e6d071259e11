#pragma once

#include "probe/preload/invocation.hpp"

namespace ranksight::probe {

// The routine that the caller would have reached without the wrappers. It ends the process if there is none, as the
// loader would have.
RealRoutine real_routine(const char* symbol, const void* caller);

// The recorder for the MPI that the caller uses. If there is none, the user is told, and calls are only passed on.
Record chosen_recorder(const void* caller);

}  // namespace ranksight::probe
