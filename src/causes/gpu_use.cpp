#include "causes/gpu_use.hpp"

#include <algorithm>

namespace ranksight {
namespace {

Time covered_by(std::vector<Window> intervals) {
  std::ranges::sort(intervals, {}, &Window::begin);
  Time covered = 0;
  Time reached = std::numeric_limits<Time>::min();
  for (const Window& interval : intervals) {
    covered += std::max(interval.end, reached) - std::max(interval.begin, reached);
    reached = std::max(reached, interval.end);
  }
  return covered;
}

std::optional<GpuUse> use_of_rank(const Scope& scope, std::uint32_t rank) {
  std::vector<Window> computing;
  std::vector<Window> communicating;
  Extent extent;
  const auto add = [&](ContextId context, Time begin, Time end) {
    // A kernel that lies wholly within another on its stream is nested in it, and both run.
    for (; context != ContextId::idle && begin < end; context = scope.trace.contexts[context].parent) {
      const Function& function = scope.trace.innermost(context);
      if (!function.is_kernel()) continue;
      (is_cooperation(function.role.category) ? communicating : computing).push_back({begin, end});
      extent.cover({begin, end});
    }
  };
  std::vector<Overlap> overlaps;
  for (const LaneId id : gpu_lanes_of(scope, rank)) {
    scope.for_each_stretch(id, scope.window,
                           [&](const Step& step, Time begin, Time end) { add(step.context, begin, end); });
    const StoredLane lane = scope.index.lane(id);
    const Window local = scope.rank_clocks[rank].local(scope.window);
    for (const RowBlock& block : lane.row_blocks<Overlap>(local)) {
      lane.read(block, overlaps);
      for (const Overlap& overlap : overlaps) add(overlap.context, local.clamp(overlap.cut), local.clamp(overlap.end));
    }
  }
  if (extent.empty()) return std::nullopt;
  const Time compute = covered_by(computing);
  computing.insert(computing.end(), communicating.begin(), communicating.end());
  const Time busy = covered_by(std::move(computing));
  return GpuUse{scope.rank_at(rank), busy, extent.last - extent.first - busy, covered_by(std::move(communicating)),
                busy - compute};
}

}  // namespace

std::vector<LaneId> gpu_lanes_of(const Scope& scope, std::uint32_t rank) {
  std::vector<LaneId> lanes;
  std::ranges::copy_if(scope.lanes_of(rank), std::back_inserter(lanes),
                       [&](LaneId lane) { return scope.trace.lanes[lane].kind == LaneKind::gpu; });
  return lanes;
}

std::vector<GpuUse> gpu_use_of(const Scope& scope) {
  const auto by_rank =
      scope.map_chosen([&](std::uint32_t rank) -> std::optional<GpuUse> { return use_of_rank(scope, rank); });
  std::vector<GpuUse> uses;
  for (const std::optional<GpuUse>& use : by_rank) {
    if (use) uses.push_back(*use);
  }
  return uses;
}

}  // namespace ranksight
