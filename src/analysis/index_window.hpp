#pragma once

#include "model/clock.hpp"

namespace ranksight {

class Index;

// The window that an analysis is fed from an index. By default the events are the whole run's, from any source.
struct IndexWindow {
  const Index* index = nullptr;
  const Clocks* clocks = nullptr;
  Window window{};  // in the run's time

  // On the lane's own clock.
  Window of(LaneId lane) const { return window.is_everything() ? window : clocks->of(lane).local(window); }
};

}  // namespace ranksight
