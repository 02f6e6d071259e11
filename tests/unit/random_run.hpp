// Seeded runs with all that is awkward: equal times, empty lanes, gaps of hours, present-day clocks, recursion, and
// states that overlap without nesting.
#pragma once

#include <cstdint>
#include <memory>

#include "store/index.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {

struct RunShape {
  std::uint64_t seed = 0;
  bool sampled = false;
  std::size_t most_events = 300;  // on a lane
};

void write_random_run(const RunShape& shape, Reading& reading);

// The same run twice: as plain lists of events, and stored.
struct StoredRun {
  explicit StoredRun(const RunShape& shape, const Setup& setup = {});

  // The plain events of a lane of the index.
  const LaneEvents& events(LaneId stored) const { return plain.lanes.at(plain.trace.lanes.all()[raw(stored)]); }

  Recording plain;
  TemporaryFile file{""};
  std::unique_ptr<Index> index;
};

}  // namespace ranksight::testing
