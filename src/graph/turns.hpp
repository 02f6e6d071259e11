#pragma once

#include <queue>
#include "graph/graph.hpp"

namespace ranksight {

// Calls visit(ref, call) for the calls of all lanes of an own rank, by their begin. The lower lane wins a tie.
template <class Visit>
void for_each_in_turn(const Graph& graph, std::uint32_t rank, Visit visit) {
  if (graph.nodes_of(rank).size() == 1) {
    const std::uint32_t lane = graph.first_lane(rank);
    for (std::uint32_t number = 0; SyncCall & call : graph.lanes[lane].calls) visit(CallRef{lane, number++}, call);
    return;
  }
  using Next = std::pair<Time, CallRef>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> waiting;
  for (std::uint32_t lane = graph.first_lane(rank); lane < graph.first_lane(rank + 1); ++lane) {
    if (!graph.lanes[lane].calls.empty()) waiting.push({graph[{lane, 0}].begin, {lane, 0}});
  }
  while (!waiting.empty()) {
    CallRef ref = waiting.top().second;
    waiting.pop();
    const std::span<SyncCall> calls = graph.lanes[ref.lane].calls;
    for (; ref.call < calls.size() && (waiting.empty() || Next(calls[ref.call].begin, ref) < waiting.top()); ++ref.call)
      visit(ref, calls[ref.call]);
    if (ref.call < calls.size()) waiting.emplace(calls[ref.call].begin, ref);
  }
}

}  // namespace ranksight
