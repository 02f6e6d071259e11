#include "verdict/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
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

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  if (name.size() <= longest) return fmt::format("`{}`", name);
  // What follows " [" is where the function lies.
  std::size_t end = std::min({name.find(" ["), name.find_first_of(" (<,", longest / 2), 2 * longest, name.size()});
  while (end > 0 && end < name.size() && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80U) --end;
  return fmt::format("`{}{}`", name.substr(0, end), end < name.size() ? "..." : "");
}

std::string some_ranks(std::span<const Rank> ranks) {
  constexpr std::size_t longest_list = 120;
  std::string list = rank_list_text(ranks);
  if (list.size() > longest_list)
    list = fmt::format("{},... ({} in all)", list.substr(0, list.rfind(',', longest_list)), count_text(ranks.size()));
  return (ranks.size() == 1 ? "rank " : "ranks ") + list;
}

Scope::Scope(const Index& run, const Clocks& run_clocks, const SyncGraph& run_graph, const Selection& selection,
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
