#include "analysis/timer_figures.hpp"

#include "model/recorded.hpp"

namespace ranksight {

void add_timer_figures(Profile& profile, const Trace& trace, const Selection& selection) {
  if (!trace.recorded) return;
  struct Sum {
    bool is_timed = false;
    std::uint64_t calls = 0;
    TimerFigures figures;
  };
  const std::vector<Rank> ranks = selection.ranks(trace.lanes);
  std::vector<Int128> inclusive(trace.contexts.size());
  std::vector<Sum> sums(profile.tree ? trace.contexts.size() : trace.functions.size());
  const auto sum_of = [&](ContextId id) -> Sum& {
    return sums[profile.tree ? raw(id) : raw(trace.contexts[id].function)];
  };
  for (const PathUse& use : trace.recorded->paths) {
    if (!std::ranges::binary_search(ranks, use.rank)) continue;
    Sum& sum = sum_of(use.context);
    sum.is_timed = true;
    sum.calls += use.calls;
    sum.figures.exclusive_cpu += use.cpu;
    sum.figures.max_heap = std::max(sum.figures.max_heap, use.heap);
    inclusive[raw(use.context)] += use.cpu;
  }
  for (std::uint32_t id = trace.contexts.size() - 1; id > 0; --id) {
    const Context& context = trace.contexts[ContextId{id}];
    inclusive[raw(context.parent)] += inclusive[id];
    if (profile.tree || !context.recursive) sum_of(ContextId{id}).figures.inclusive_cpu += inclusive[id];
  }
  for (ProfileRow& row : profile.rows) {
    const Sum& sum = sums[profile.tree ? raw(row.context) : raw(row.function)];
    if (sum.is_timed) row.timed = sum.figures;
    if (trace.timeline == Timeline::summed) row.calls = sum.calls;
  }
}

}  // namespace ranksight
