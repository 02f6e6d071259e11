#include "causes/uses.hpp"

namespace ranksight {
namespace {

Use use_of_role(const Role& role, bool is_sampled, bool follows_messages) {
  if (role.stage == Stage::flush) return Use::flush;
  if (role.lacks_core) return Use::starved;
  if (role.category == Category::compute) return Use::work;
  if (role.category == Category::io) return Use::io;
  if (role.category == Category::idle) return Use::idle;
  if (role.category == Category::synchronisation && role.collective == Collective::none) return Use::threading;
  if (role.category == Category::overhead) return role.is_of_thread_team ? Use::threading : Use::quick;
  const bool may_wait =
      role.messages.may_block || role.collective != Collective::none || (role.messages.polls && !follows_messages);
  return is_sampled || may_wait ? Use::blind : Use::quick;
}

}  // namespace

std::vector<ContextUse> uses_of_contexts(const Trace& trace, const Graph& graph) {
  const bool is_sampled = trace.timeline == Timeline::sampled;
  std::vector<ContextUse> uses(trace.contexts.size());
  for (std::uint32_t id = 1; id < uses.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    const Role& role = trace.functions[context.function].role;
    const ContextUse& caller = uses[raw(context.parent)];
    // An instrumented barrier may run tasks, and a user's `write` may compute. What samples show within is the library.
    const bool inherits =
        caller.use == Use::quick || caller.use == Use::blind || (is_sampled && caller.use != Use::work);
    uses[id] = inherits && role.stage != Stage::flush
                   ? caller
                   : ContextUse{use_of_role(role, is_sampled, graph.matched > 0), caller.stage, context.function};
    if (uses[id].stage == Stage::none) uses[id].stage = role.stage;
    const bool is_estimated = trace.functions[context.function].is_sampled();
    // PyTorch's name for a built-in method has its object's address, which differs from rank to rank.
    const bool is_built_in = trace.functions[context.function].name.starts_with("<built-in ");
    uses[id].timed = is_estimated || role.is_label || is_built_in ? caller.timed : context.function;
    if (role.is_label && !trace.functions[context.function].name.starts_with(step_label)) uses[id].use = Use::idle;
    uses[id].sampled = is_estimated ? trace.answering_for(ContextId{id}) : FunctionId::idle;
  }
  uses.front().use = trace.gaps_are_work() ? Use::work : Use::idle;
  return uses;
}

}  // namespace ranksight
