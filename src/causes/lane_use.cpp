#include "causes/lane_use.hpp"

#include <algorithm>

namespace ranksight {

std::vector<FunctionUse> LaneUseMeter::sum_paths(const Scope& scope) {
  const CallTree& contexts = scope.trace.contexts;
  for (std::size_t next = 0; next < paths_.keys().size(); ++next)
    paths_[raw(contexts[ContextId{paths_.keys()[next]}].parent)];
  std::ranges::sort(paths_.keys(), std::greater());
  for (const std::uint32_t key : paths_.keys()) {
    const Context& context = contexts[ContextId{key}];
    const PathUseSum path = paths_[key];
    const ContextUse& use = scope.uses[key];
    if (use.use == Use::blind) functions_[raw(use.call)].blind += path.own;
    if (use.use == Use::work || use.use == Use::io) functions_[raw(use.timed)].work += path.own;
    if (use.use == Use::threading) functions_[raw(use.timed)].threading += path.own;
    if (use.use == Use::work && use.sampled != FunctionId::idle) functions_[raw(use.sampled)].sampled += path.own;
    if (use.use == Use::io && use.sampled != FunctionId::idle) functions_[raw(use.sampled)].formatting += path.own;
    FunctionUse& function = functions_[raw(context.function)];
    if (key == raw(ContextId::idle)) continue;
    paths_[raw(context.parent)].below += path.time + path.below;
    function.calls += context.recursive ? 0 : path.calls;
    function.inclusive += context.recursive ? 0 : path.time + path.below;
  }
  std::ranges::sort(functions_.keys());
  std::vector<FunctionUse> all;
  for (const std::uint32_t key : functions_.keys()) all.emplace_back(functions_[key]).function = FunctionId{key};
  paths_.clear();
  functions_.clear();
  return all;
}

LaneUse LaneUseMeter::measure(const Scope& scope, const WaitStates& waits, std::span<const LaneId> lanes) {
  paths_.allow(scope.trace.contexts.size());
  functions_.allow(scope.trace.functions.size());
  LaneUse use;
  for (const LaneId lane : lanes) {
    SpellWalk(scope, waits, lane).run([&](const Spell& spell) {
      const Time length = spell.end - spell.begin;
      PathUseSum& path = paths_[raw(spell.step.context)];
      path.time += length;
      path.own += spell.use == scope.uses[raw(spell.step.context)].use ? length : 0;
      path.calls += spell.step.kind == StepKind::enter && spell.step.time == spell.begin ? 1 : 0;
      use.times.times[raw(spell.use)] += length;
    });
  }
  use.functions = sum_paths(scope);
  return use;
}

}  // namespace ranksight
