#pragma once

#include "model/recorded.hpp"
#include "read/recording/process.hpp"

namespace ranksight::recording {

struct Sample {
  Time time = 0;
  Time on_core = 0;  // the time that it stands for
  Time without_core = 0;
  std::size_t frame = 0;
  std::uint32_t core = 0;

  Time weight() const { return on_core + without_core; }
};

// Of a thread's stream, in order. They end at any damage, and `is_damaged` tells of it.
std::vector<Sample> samples_of(const Process& process, std::uint32_t stream, bool* is_damaged = nullptr);

Placement placement_of(const Process& process, std::uint32_t stream, std::span<const Sample> samples);

}  // namespace ranksight::recording
