// Writes one thread of a recording as a lane.
#pragma once

#include "read/recording/series.hpp"
#include "read/recording/stacks.hpp"

namespace ranksight::recording {

struct RecordedThread {
  const Member* member;
  std::uint32_t stream;
  LaneId lane;
};

struct RunFacts {
  const Series& series;
  const RunStacks& stacks;
  Time end;  // of the calls that are still open
};

void write_events(const RecordedThread& thread, const RunFacts& run, Reading& reading);

// For timers without a timeline: each call path once, as long as all its calls together.
void write_totals(const Process& process, const ThreadTotals& totals, LaneId lane, Reading& reading);

}  // namespace ranksight::recording
