#include "verdict/wait_states.hpp"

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
  const std::span<const Link> links = scope_.graph.ranks[ref.rank].links_of(ref.call);
  for (const Link& link : links) {
    if (link.is_message) wait_for(link.cause, ready_time(link), wait.split.late_sender);
  }
  for (const Link& link : links) {
    if (!link.is_message && binds(link, times)) wait_for(link.cause, ready_time(link), wait.split.late_receiver);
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
    const std::span<const SyncCall> calls = scope_.graph.ranks[rank].calls;
    for (std::uint32_t call = 0; call < calls.size(); ++call) {
      if (scope_.judges(rank, scope_.place(rank, calls[call].begin)))
        splits[calls[call].function].merge(of({rank, call}).split);
    }
    scope_.graph.arena->note_use(3 * calls.size_bytes());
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
