#include "model/name_order.hpp"

#include <algorithm>

namespace ranksight {

std::vector<FunctionId> functions_by_name(const Trace& trace) {
  std::vector<FunctionId> order;
  order.reserve(trace.functions.size());
  for (std::uint32_t id = 0; id < trace.functions.size(); ++id) order.push_back(FunctionId{id});
  std::sort(order.begin() + 1, order.end(),
            [&](FunctionId one, FunctionId other) { return trace.functions[one].name < trace.functions[other].name; });
  return order;
}

std::vector<ContextId> contexts_by_name(const Trace& trace) {
  const std::vector<std::uint32_t> function_position = positions_in(functions_by_name(trace));
  const std::uint32_t count = trace.contexts.size();
  std::vector<std::uint32_t> subtree_size(count, 1);
  std::vector<std::pair<std::uint64_t, ContextId>> by_parent;  // parents have lower ids, so they come first
  for (std::uint32_t id = count - 1; id > 0; --id) {
    const Context& context = trace.contexts[ContextId{id}];
    subtree_size[raw(context.parent)] += subtree_size[id];
    by_parent.emplace_back(pack(raw(context.parent), function_position[raw(context.function)]), ContextId{id});
  }
  std::ranges::sort(by_parent);

  std::vector<ContextId> order(count, ContextId::idle);
  std::vector<std::uint32_t> next_child_position(count, 1);
  for (const auto& [key, id] : by_parent) {
    std::uint32_t& position = next_child_position[raw(trace.contexts[id].parent)];
    order[position] = id;
    next_child_position[raw(id)] = position + 1;
    position += subtree_size[raw(id)];
  }
  return order;
}

}  // namespace ranksight
