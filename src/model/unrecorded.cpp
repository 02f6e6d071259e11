#include "model/unrecorded.hpp"

#include <algorithm>

#include "model/recorded.hpp"

namespace ranksight {

bool has_lost_ends(const Trace& trace) {
  return std::ranges::any_of(trace.diagnostics.warnings(), [&](const Warning& warning) {
    return warning.code == "cut_file" || warning.code.starts_with("broken_") || warning.code == "recording_stopped" ||
           (trace.recorded && warning.code.starts_with("damaged_"));
  });
}

bool has_missing_ranks(const Trace& trace) {
  return trace.functions.find(missing_ranks_name).has_value() ||
         std::ranges::any_of(trace.diagnostics.warnings(),
                             [](const Warning& warning) { return warning.code == "missing_ranks"; });
}

bool has_no_workers(const Trace& trace) {
  return std::ranges::count(trace.diagnostics.warnings(), no_workers_code, &Warning::code) > 0;
}

std::vector<Window> pauses_of(const Trace& trace, Rank rank) {
  std::vector<Window> pauses;
  if (!trace.recorded) return pauses;
  for (const RankPause& pause : trace.recorded->pauses) {
    const Time begin = pauses.empty() ? pause.begin : std::max(pause.begin, pauses.back().end);
    if (pause.rank == rank && begin < pause.end) pauses.push_back({begin, pause.end});
  }
  return pauses;
}

}  // namespace ranksight
