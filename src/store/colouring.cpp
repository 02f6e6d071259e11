#include "store/colouring.hpp"

#include <fmt/format.h>

namespace ranksight {

Colouring Colouring::by_function(const Trace& trace, std::uint32_t depth) {
  Colouring colouring{depth == 0 ? "innermost" : fmt::format("depth {}", depth), false, trace.functions.size()};
  colouring.values.resize(trace.contexts.size());
  for (std::uint32_t id = 1; id < trace.contexts.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    colouring.values[id] =
        depth > 0 && context.depth > depth ? colouring.values[raw(context.parent)] : raw(context.function);
  }
  return colouring;
}

Colouring Colouring::by_presence(const Trace& trace, std::span<const FunctionId> functions) {
  Colouring colouring{"marks of", true, 2};
  for (const FunctionId function : functions) colouring.description += " " + trace.functions[function].name;
  colouring.values.resize(trace.contexts.size());
  for (std::uint32_t id = 1; id < trace.contexts.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    colouring.values[id] =
        std::ranges::binary_search(functions, context.function) ? 1 : colouring.values[raw(context.parent)];
  }
  return colouring;
}

}  // namespace ranksight
