#pragma once

#include "analysis/profile.hpp"

namespace ranksight {

// Gives the rows what the timers measured over the whole run: CPU time, heap, and without a timeline the calls.
void add_timer_figures(Profile& profile, const Trace& trace, const Selection& selection);

}  // namespace ranksight
