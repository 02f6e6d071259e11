#include "analysis/gaps.hpp"

#include <algorithm>

#include "model/recorded.hpp"
#include "model/unrecorded.hpp"

namespace ranksight {

bool shows_gaps(const Trace& trace) {
  if (!trace.gaps_are_work() || trace.format == dump_format) return false;
  if (trace.recorded) return true;
  bool cooperates = false;
  for (std::uint32_t id = 1; id < trace.contexts.size(); ++id) {
    const ContextId context{id};
    const Function& function = trace.innermost(context);
    // What lies between a profiler's steps is not traced.
    if (function.role.is_label && function.name.starts_with(step_label)) return false;
    cooperates = cooperates || (trace.contexts[context].depth == 1 && is_cooperation(function.role.category));
  }
  return cooperates;
}

const Function& gap_function() {
  static const Function gap{std::string(gap_name)};
  return gap;
}

Time unpaused_time(std::span<const Window> pauses, const Window& within) {
  Time time = within.end - within.begin;
  for (auto pause = std::ranges::upper_bound(pauses, within.begin, {}, &Window::end);
       pause != pauses.end() && pause->begin < within.end; ++pause)
    time -= within.clamp(pause->end) - within.clamp(pause->begin);
  return time;
}

Time watched_time(const Trace& trace, LaneId lane, const Window& window) {
  const Lane& about = trace.lanes[lane];
  if (about.kind != LaneKind::thread || about.extent.empty()) return 0;
  if (trace.lanes.lanes_at(trace.lanes.position_of(about.rank)).front() != lane) return 0;
  return unpaused_time(pauses_of(trace, about.rank),
                       {window.clamp(about.extent.first), window.clamp(about.extent.last)});
}

Needs StepsIfPaused::needs() const {
  Needs needs = inner_.needs();
  if (trace_.recorded && !trace_.recorded->pauses.empty()) needs.totals_will_do = false;
  return needs;
}

}  // namespace ranksight
