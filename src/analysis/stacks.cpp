#include "analysis/stacks.hpp"

#include <algorithm>

#include "analysis/gaps.hpp"

namespace ranksight {
namespace {

ContextId context_at(const StoredLane& lane, Time time) {
  const std::uint64_t blocks = lane.blocks_before(time + 1);
  if (blocks == 0) return ContextId::idle;
  StepBuffer buffer;
  const std::span<const Step> steps = lane.steps(blocks - 1, buffer);
  if (blocks == lane.block_count() && time > steps.back().time) return ContextId::idle;
  return std::prev(std::ranges::upper_bound(steps, time, {}, &Step::time))->context;
}

Time local_instant(const Clocks& clocks, LaneId lane, Time time) { return clocks.of(lane).local(time + 1) - 1; }

std::vector<CallDetails> details_at(const StoredLane& lane, Time time) {
  std::vector<std::pair<Window, CallDetails>> found;
  std::vector<Annotation> annotations;
  std::string texts;
  for (const RowBlock& block : lane.row_blocks<Annotation>({time, time + 1})) {
    lane.read(block, annotations, texts);
    for (const Annotation& one : annotations) {
      if (const Window call{one.begin, one.end}; one.kind == AnnotationKind::details && call.contains(time)) {
        found.emplace_back(call, CallDetails{std::string(one.name), std::string(one.values), call});
      }
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& one) { return std::pair(one.first.begin, -one.first.end); });
  std::vector<CallDetails> details;
  details.reserve(found.size());
  for (auto& [call, one] : found) details.push_back(std::move(one));
  return details;
}

}  // namespace

LaneStack stack_at(const Index& index, const Clocks& clocks, LaneId id, Time time) {
  const StoredLane lane = index.lane(id);
  const Time local = local_instant(clocks, id, time);
  return {id, context_at(lane, local), details_at(lane, local)};
}

std::vector<LaneStack> stacks_at(const Index& index, const Selection& selection, const Clocks& clocks, Time time) {
  const std::vector<LaneId> lanes = selection.lanes(index.trace().lanes);
  std::vector<LaneStack> stacks(lanes.size());
  const bool has_gaps = shows_gaps(index.trace());
  parallel_for(lanes.size(), [&](std::size_t at) {
    LaneStack& stack = stacks[at] = stack_at(index, clocks, lanes[at], time);
    if (!has_gaps || stack.context != ContextId::idle) return;
    const Time local = local_instant(clocks, stack.lane, time);
    stack.is_in_gap = watched_time(index.trace(), stack.lane, {local, local + 1}) > 0;
  });
  return stacks;
}

}  // namespace ranksight
