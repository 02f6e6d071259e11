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
  std::vector<FunctionId> functions;  // rising
  Window window{};                    // in which they begin
  std::vector<std::string> path{};    // if it has any names, their only call path
  std::uint64_t shortest = 0;
  std::uint64_t longest = std::numeric_limits<std::uint64_t>::max();
};

// Occurrences are in the order of their begins, lanes and depths.
struct Hit {
  Time begin = 0;
  std::int64_t lane = -1;
  std::uint32_t depth = 0;  // 0 if it has no length
  Time end = 0;
};

// The next after a place, or the last before it, with its true end.
std::optional<Hit> neighbouring_hit(const SearchScope& scope, const Hit& place, bool forward);

struct HitCount {
  std::uint64_t all = 0;
  std::uint64_t until_place = 0;  // with it
};

HitCount count_hits(const SearchScope& scope, const Hit& place);

struct Lengths {
  static constexpr std::size_t bins_per_octave = 4;

  Tally all{};
  std::array<std::uint64_t, 64 * bins_per_octave> counts{};

  // The shortest length in a bin.
  static std::uint64_t start_of(std::size_t bin);
  void merge(const Lengths& other);
};

// Of whole calls, also where the window cuts them.
Lengths lengths_of(const SearchScope& scope);

}  // namespace ranksight
