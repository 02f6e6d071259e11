#include "causes/scope.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "causes/stages.hpp"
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
      judged(elapsed),
      chosen(selected_ranks(trace.lanes, selection)),
      coverage(trace, clocks, graph.untraced, chosen, elapsed),
      is_chosen(trace.lanes.ranks().size()),
      uses(uses_of_contexts(trace, graph)),
      lives(is_chosen.size()) {
  for (std::uint32_t rank = 0; rank < is_chosen.size(); ++rank)
    rank_clocks.push_back(clocks.of(lanes_of(rank).front()));
  std::erase_if(chosen, [&](std::uint32_t rank) { return coverage.leaves_out(rank); });
  for (const std::uint32_t rank : chosen) is_chosen[rank] = true;
  if (trace.timeline != Timeline::none) find_judged_span();
  for (const std::uint32_t rank : chosen) {
    recorded = std::max(recorded, recorded_in(rank, elapsed));
    length = std::max(length, recorded_in(rank, judged));
  }
}

// Ranks that shut down early wait there for the last, which is part of the run.
void Scope::find_judged_span() {
  const auto has = [&](Stage stage) {
    return trace.has_times() && std::ranges::count(uses, stage, &ContextUse::stage) > 0;
  };
  const bool has_start_up = has(Stage::start_up);
  const bool has_shut_down = has(Stage::shut_down);
  const std::vector<Stages> stages = map_chosen([&](std::uint32_t rank) {
    return stages_of(index.lane(lanes_of(rank).front()), uses, has_start_up, has_shut_down);
  });
  Window span{0, 0};
  for (const std::uint32_t rank : chosen) {
    Extent extent;
    for (const LaneId lane : lanes_of(rank)) extent.cover(trace.lanes[lane].extent);
    const auto& [started, stopping] = stages[rank];
    Window& life = lives[rank] = {0, 0};
    if (!extent.empty()) life = {place(rank, extent.first), place(rank, stopping.value_or(extent.last))};
    span = {std::max(span.begin, started ? place(rank, *started) : 0), std::max(span.end, life.end)};
  }
  if (!has_shut_down) span.end = std::max(span.end, chosen.size() == lives.size() ? elapsed.end : 0);
  if (span.begin > span.end) span.begin = 0;
  judged = {elapsed.clamp(span.begin), elapsed.clamp(span.end)};
}

bool Scope::hides_waits() const {
  const auto cooperates = [](const ContextUse& one) { return one.use >= Use::threading && one.use != Use::idle; };
  return trace.recorded && !trace.recorded->has_stacks && graph.is_empty() && std::ranges::none_of(uses, cooperates);
}

Time Scope::end_of(std::uint32_t rank) const {
  Time end = 0;
  for (const LaneId lane : lanes_of(rank)) {
    if (const Extent& extent = trace.lanes[lane].extent; !extent.empty()) end = std::max(end, place(rank, extent.last));
  }
  return end;
}

std::string Scope::name_of(FunctionId function) const {
  return function == FunctionId::idle ? std::string(gap_name) : trace.functions[function].name;
}

CallPlace Scope::name_of(FunctionId function, SiteId site) const {
  return {name_of(function), std::string(file_name(trace.sites[site].place()))};
}

}  // namespace ranksight
