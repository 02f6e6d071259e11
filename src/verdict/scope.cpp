#include "verdict/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ranksight {

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  if (name.size() <= longest) return fmt::format("`{}`", name);
  // What follows " [" is where the function lies.
  std::size_t end = std::min({name.find(" ["), name.find_first_of(" (<,", longest / 2), 2 * longest, name.size()});
  while (end > 0 && end < name.size() && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80U) --end;
  return fmt::format("`{}{}`", name.substr(0, end), end < name.size() ? "..." : "");
}

Scope::Scope(const Index& run, const Clocks& run_clocks, const SyncGraph& run_graph, const Selection& selection,
             const Window& asked)
    : index(run),
      trace(run.trace()),
      clocks(run_clocks),
      graph(run_graph),
      window(asked),
      length(asked.clamp(run_clocks.span()) - asked.clamp(0)),
      cooperates(trace.contexts.size()) {
  for (std::uint32_t rank = 0; rank < trace.lanes.ranks().size(); ++rank) {
    rank_clocks.push_back(clocks.of(lanes_of(rank).front()));
    is_chosen.push_back(selection.includes(trace.lanes[lanes_of(rank).front()]));
    if (is_chosen.back()) chosen.push_back(rank);
  }
  for (std::uint32_t id = 1; id < cooperates.size(); ++id) {
    cooperates[id] = cooperates[raw(trace.contexts[ContextId{id}].parent)] ||
                     is_cooperation(trace.innermost(ContextId{id}).kind.category);
  }
}

Time Scope::end_of(std::uint32_t rank) const {
  Time end = 0;
  for (const LaneId lane : lanes_of(rank)) {
    if (const Extent& extent = trace.lanes[lane].extent; !extent.empty()) end = std::max(end, place(rank, extent.last));
  }
  return end;
}

std::string Scope::name_of(FunctionId function) const {
  return function == FunctionId::idle ? "(outside recorded calls)" : trace.functions[function].name;
}

}  // namespace ranksight
