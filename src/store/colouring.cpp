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

Colouring Colouring::by_presence(const Trace& trace, FunctionId function) {
  Colouring colouring{"marks of " + trace.functions[function].name, true, 2};
  colouring.values.resize(trace.contexts.size());
  for (std::uint32_t id = 1; id < trace.contexts.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    colouring.values[id] = context.function == function ? 1 : colouring.values[raw(context.parent)];
  }
  return colouring;
}

}  // namespace ranksight
