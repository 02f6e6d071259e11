#include "causes/wait_states.hpp"

#include <algorithm>
#include <map>

namespace ranksight {

WaitStates::WaitStates(const Scope& scope)
    : scope_(scope), meetings_(scope.graph.arena->allocate<Meeting>(scope.graph.meetings)) {
  std::ranges::fill(meetings_, Meeting{});
  scope.graph.for_each_call([this](const CallRef& ref, const SyncCall& call) {
    if (!call.contributes) return;
    Meeting& meeting = meetings_[call.meeting];
    ++meeting.contributors;
    if (const Time ready = ready_time(ref); ready > meeting.last_ready)
      std::tie(meeting.last_ready, meeting.last) = std::pair(ready, ref);
  });
  scope.graph.team().merge_each(meetings_, [](Meeting& ours, const Meeting& theirs) {
    const std::uint32_t contributors = ours.contributors + theirs.contributors;
    if (theirs.last_ready > ours.last_ready) ours = theirs;
    ours.contributors = contributors;
  });
}

CallWait WaitStates::of(const CallRef& ref) const {
  const SyncCall& call = scope_.graph[ref];
  const Window times = times_of(ref);
  CallWait wait;
  Time until = times.begin;
  const auto wait_for = [&](const CallRef& cause, Time ready, Int128& kind) {
    if (ready <= until) return;
    kind += times.clamp(ready) - times.clamp(until);
    until = ready;
    wait.cause = cause;
    wait.cause_ready = ready;
  };
  const std::span<const Edge> edges = scope_.graph.edges_of(ref);
  for (const Edge& edge : edges) {
    if (edge.type == EdgeType::message) wait_for(edge.cause, ready_time(edge), wait.split.late_sender);
  }
  for (const Edge& edge : edges) {
    if (edge.type == EdgeType::receive_posted && binds(edge, times))
      wait_for(edge.cause, ready_time(edge), wait.split.late_receiver);
  }
  if (call.awaits) {
    const Meeting& met = meetings_[call.meeting];
    wait_for(met.last, met.last_ready, call.synchronises() ? wait.split.collective : wait.split.other_collective);
  }
  wait.split.moving = times.end - times.begin - wait.split.waiting();
  return wait;
}

Waits WaitStates::summary() const {
  const auto by_rank = scope_.map_chosen([&](std::uint32_t rank) {
    std::map<FunctionId, WaitSplit> splits;
    scope_.graph.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
      if (scope_.judges(rank, scope_.place(rank, call.begin))) splits[call.function].merge(of(ref).split);
    });
    return splits;
  });
  Waits waits;
  std::map<FunctionId, WaitSplit> by_function;
  for (const std::uint32_t rank : scope_.chosen) {
    WaitRow& sum = waits.by_rank.emplace_back(WaitRow{scope_.rank_at(rank)});
    for (const auto& [function, split] : by_rank[rank]) {
      sum.split.merge(split);
      by_function[function].merge(split);
      waits.by_rank_and_function.push_back({sum.rank, scope_.name_of(function), split});
    }
    waits.total.merge(sum.split);
  }
  for (const auto& [function, split] : by_function)
    waits.by_function.push_back({no_rank, scope_.name_of(function), split});
  std::ranges::stable_sort(waits.by_function, std::greater(),
                           [](const WaitRow& row) { return std::pair(row.split.waiting(), row.split.moving); });
  return waits;
}

}  // namespace ranksight
