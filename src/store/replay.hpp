#pragma once

#include "model/sink.hpp"
#include "store/stored_lane.hpp"

namespace ranksight {

// Sends a sink what a lane holds in a window of its own clock, as a reader would. Times are clipped to the window.
// The stack that is there when the window begins arrives as one `resume` step, and one `leave` step empties it at the
// end, so the calls counted are those that begin inside.
void replay_lane(const StoredLane& lane, const Window& window, const Needs& needs, Sink& sink);

}  // namespace ranksight
