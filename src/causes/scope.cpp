#include "causes/scope.hpp"

#include <algorithm>

#include "model/selection.hpp"

namespace ranksight {
namespace {

std::vector<std::uint32_t> selected_ranks(const LaneTable& lanes, const Selection& selection) {
  std::vector<std::uint32_t> ranks;
  for (std::uint32_t rank = 0; rank < lanes.ranks().size(); ++rank) {
    if (selection.includes(lanes[lanes.lanes_at(rank).front()])) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

Scope::Scope(const Index& run, const Clocks& run_clocks, const Graph& run_graph, const Selection& selection,
             const Window& asked)
    : index(run),
      trace(run.trace()),
      clocks(run_clocks),
      graph(run_graph),
      window(asked),
      elapsed{asked.clamp(0), asked.clamp(run_clocks.span())},
      chosen(selected_ranks(trace.lanes, selection)),
      coverage(trace, clocks, chosen, elapsed),
      is_chosen(trace.lanes.ranks().size()),
      cooperates(trace.contexts.size()) {
  for (std::uint32_t rank = 0; rank < is_chosen.size(); ++rank)
    rank_clocks.push_back(clocks.of(lanes_of(rank).front()));
  std::erase_if(chosen, [&](std::uint32_t rank) { return coverage.leaves_out(rank); });
  for (const std::uint32_t rank : chosen) {
    is_chosen[rank] = true;
    length = std::max(length, time_outside(coverage.holes_of(rank), elapsed));
  }
  for (std::uint32_t id = 1; id < cooperates.size(); ++id) {
    cooperates[id] = cooperates[raw(trace.contexts[ContextId{id}].parent)] ||
                     is_cooperation(trace.innermost(ContextId{id}).role.category);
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
