#pragma once

#include <span>
#include <string>

#include "analysis/frame.hpp"

namespace ranksight {

// Of the frames of one workload, by nearest rank. All 0 if there are none.
struct Latencies {
  std::string name;
  std::size_t windows = 0;
  Time median = 0;
  Time p99 = 0;
  Time max = 0;
};

Latencies summarise_latencies(std::string name, std::vector<Time> latencies);

// Draws `question` for each window, into `frame`.
Latencies time_frames(std::string name, std::span<const Window> windows, FrameQuestion question, FrameEngine& engine,
                      Frame& frame);

}  // namespace ranksight
