#include "causes/wait_states.hpp"

#include <algorithm>

namespace ranksight {

WaitStates::WaitStates(const Scope& scope) : scope_(scope), meetings_(scope.graph.meetings) {
  scope.graph.for_each_collective([this](const CallRef& ref, const SyncCall& call) {
    if (!call.contributes) return;
    Meeting& meeting = meetings_[call.meeting];
    ++meeting.contributors;
    if (const Time ready = ready_time(ref); std::tie(ready, meeting.last) > std::tie(meeting.last_ready, ref))
      std::tie(meeting.last_ready, meeting.last) = std::pair(ready, ref);
  });
  scope.graph.team().merge_each(meetings_, [](Meeting& ours, const Meeting& theirs) {
    const std::uint32_t contributors = ours.contributors + theirs.contributors;
    if (theirs.last_ready > ours.last_ready) ours = theirs;
    ours.contributors = contributors;
  });
}

[[gnu::flatten]] CallWait WaitStates::of(const CallRef& ref) const {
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
  const auto wait_for_edges = [&](EdgeType type, Int128& kind) {
    for (const Edge& edge : edges) {
      if (edge.type == type && (type == EdgeType::message || binds(edge, times)))
        wait_for(edge.cause, ready_time(edge), kind);
    }
  };
  const auto wait_for_meeting = [&](std::uint32_t number, bool must, Int128& kind) {
    if (const Meeting& met = meetings_[number]; must || met.last_ready <= times.end)
      wait_for(met.last, met.last_ready, kind);
  };
  WaitSplit& split = wait.split;
  if (!edges.empty()) {
    wait_for_edges(EdgeType::message, split.late_sender);
    wait_for_edges(EdgeType::probe, split.late_sender);
    wait_for_edges(EdgeType::receive_posted, split.late_receiver);
    wait_for_edges(EdgeType::signal, split.other_collective);
    wait_for_edges(EdgeType::progress, split.no_progress);
    for (const Edge& edge : edges) {
      if (edge.type == EdgeType::collective)
        wait_for_meeting(scope_.graph[edge.cause].meeting, false, split.other_collective);
    }
  }
  if (call.awaits) {
    wait_for_meeting(call.meeting, call.collective != Collective::loose,
                     call.synchronises() ? split.collective : split.other_collective);
  }
  wait.split.moving = times.end - times.begin - wait.split.waiting();
  return wait;
}

}  // namespace ranksight
