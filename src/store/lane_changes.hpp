#pragma once

#include <functional>
#include <span>

#include "model/clock.hpp"
#include "store/colouring.hpp"
#include "store/stored_lane.hpp"

namespace ranksight {

// From `time` on, in the run's time, a lane shows `value`.
struct Change {
  Time time;
  std::uint32_t value;
};

// Tells `visit`, some at a time, where a lane's value changes in a window of the run's time, from a value of 0 before
// it. Times never fall, and lie in the window or at its end. A call that is marked lasts at least a nanosecond.
// Stretches that a summary shows to have one value are not read.
void read_changes(const StoredLane& lane, const RankClock& clock, const Colouring& colouring, const Window& window,
                  const std::function<void(std::span<const Change>)>& visit);

}  // namespace ranksight
