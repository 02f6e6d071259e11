#pragma once

#include "read/recording/series.hpp"

namespace ranksight::recording {

// A thread's events. Calls that are still open end at `job_end`, unless the thread's own recording stopped earlier.
void write_events(const Member& member, const Series& series, std::uint32_t stream, LaneId lane, Time job_end,
                  Reading& reading);

// For a run without a timeline: one call for each path, as long as all its calls were.
void write_totals(const Process& process, const ThreadTotals& totals, LaneId lane, Reading& reading);

}  // namespace ranksight::recording
