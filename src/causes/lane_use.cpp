#include "causes/lane_use.hpp"

#include <algorithm>

#include "base/sparse_sums.hpp"

namespace ranksight {
namespace {

struct UseScratch {
  SparseSums<PathTotal> paths;
  SparseSums<Time> below;
  SparseSums<FunctionUse> functions;
};

LaneUse sum_paths(const Scope& scope, UseScratch& scratch) {
  const CallTree& contexts = scope.trace.contexts;
  for (std::size_t next = 0; next < scratch.paths.keys().size(); ++next)
    scratch.paths[raw(contexts[ContextId{scratch.paths.keys()[next]}].parent)];
  std::ranges::sort(scratch.paths.keys(), std::greater());
  LaneUse use;
  for (const std::uint32_t key : scratch.paths.keys()) {
    const Context& context = contexts[ContextId{key}];
    const PathTotal& path = scratch.paths[key];
    FunctionUse& function = scratch.functions[raw(context.function)];
    if (key == raw(ContextId::idle)) {
      use.gaps = path.time;
      function.work = scope.gaps_are_work() ? path.time : 0;
      continue;
    }
    const Time inclusive = path.time + scratch.below[key];
    scratch.below[raw(context.parent)] += inclusive;
    function.calls += context.recursive ? 0 : path.calls;
    function.inclusive += context.recursive ? 0 : inclusive;
    (scope.cooperates[key] ? use.cooperating : function.work) += path.time;
    if (!scope.cooperates[key] && scope.trace.functions[context.function].role.category != Category::overhead)
      use.useful += path.time;
  }
  std::ranges::sort(scratch.functions.keys());
  for (const std::uint32_t key : scratch.functions.keys())
    use.functions.emplace_back(scratch.functions[key]).function = FunctionId{key};
  scratch.paths.clear();
  scratch.below.clear();
  scratch.functions.clear();
  return use;
}

}  // namespace

std::vector<LaneUse> use_of_lanes(const Scope& scope,
                                  const std::function<std::vector<LaneId>(std::uint32_t)>& lanes_of) {
  PerWorker<UseScratch> scratches;
  return scope.map_chosen([&](std::uint32_t rank) {
    UseScratch& scratch = scratches.local();
    scratch.paths.allow(scope.trace.contexts.size());
    scratch.below.allow(scope.trace.contexts.size());
    scratch.functions.allow(scope.trace.functions.size());
    for (const LaneId lane : lanes_of(rank)) {
      scope.for_each_stretch(lane, [&](const Step& step, Time begin, Time end) {
        PathTotal& path = scratch.paths[raw(step.context)];
        path.time += end - begin;
        path.calls += step.kind == StepKind::enter && step.time == begin ? 1 : 0;
      });
    }
    return sum_paths(scope, scratch);
  });
}

std::optional<Efficiency> efficiency_of(const Scope& scope, const std::vector<LaneUse>& main_threads) {
  const bool work_recorded = std::ranges::any_of(main_threads, [](const LaneUse& use) { return use.useful > 0; });
  Int128 total = 0;
  Time most = 0;
  for (const LaneUse& use : main_threads) {
    const Time useful = work_recorded || !scope.gaps_are_work() ? use.useful : use.gaps;
    total += useful;
    most = std::max(most, useful);
  }
  if (most == 0 || scope.length == 0) return std::nullopt;
  const double balance = share(total, Int128{most} * scope.chosen.size());
  const double communication = std::min(1.0, share(most, scope.length));
  return Efficiency{balance, communication, balance * communication};
}

}  // namespace ranksight
