// Going through the occurrences of a function, and their lengths. Times are the run's.
#pragma once

#include "analysis/occurrences.hpp"
#include "model/tally.hpp"
#include "store/index.hpp"

namespace ranksight {

struct SearchScope {
  const Index& index;
  const Clocks& clocks;
  std::span<const LaneId> lanes;
  FunctionId function;
};

// The one that begins next after a place, or last before it. Those that begin together are in the order of their lanes.
std::optional<Occurrence> neighbouring_occurrence(const SearchScope& scope, Time time, std::int64_t lane, bool forward);

struct Lengths {
  static constexpr std::size_t bins_per_octave = 4;

  Tally all{};
  std::array<std::uint64_t, 64 * bins_per_octave> counts{};

  // The shortest length in a bin.
  static std::uint64_t start_of(std::size_t bin);
  void merge(const Lengths& other);
};

// Of those that `find` lists for the window.
Lengths lengths_of(const SearchScope& scope, const Window& window);

}  // namespace ranksight
