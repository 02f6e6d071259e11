#include "causes/foreign_causes.hpp"

#include <algorithm>
#include <map>

namespace ranksight {

ForeignCauses::ForeignCauses(const Scope& scope, const WaitStates& waits)
    : wanted(scope.graph.lanes.size()), watchers(wanted.size()) {
  const Graph& graph = scope.graph;
  if (graph.team().is_alone()) return;
  own_contributors.resize(graph.meetings);
  graph.for_each_call([&](const CallRef& ref, const SyncCall& call) {
    if (call.contributes) ++own_contributors[call.meeting];
    for (const Edge& edge : graph.edges_of(ref)) {
      if (!graph.is_own(edge.cause.lane) && waits.binds(edge, waits.times_of(ref)))
        wanted[edge.cause.lane].push_back(edge.cause.call);
    }
  });

  using CallsByLane = std::map<std::uint32_t, std::vector<std::uint32_t>>;
  std::vector<CallsByLane> requests(graph.team().size());
  for (std::uint32_t lane = 0; lane < wanted.size(); ++lane) {
    std::vector<std::uint32_t>& calls = wanted[lane];
    std::ranges::sort(calls);
    calls.erase(std::ranges::unique(calls).begin(), calls.end());
    if (!calls.empty()) requests[graph.shares.owner(graph.lanes[lane].rank)][lane] = calls;
  }
  graph.team().exchange([&](std::size_t to) { return encoded(requests[to]); },
                        [&](std::size_t from, std::string_view bytes) {
                          CallsByLane asked;
                          decode(bytes, asked);
                          for (const auto& [lane, calls] : asked) {
                            for (const std::uint32_t call : calls)
                              watchers[lane].push_back({call, static_cast<std::uint32_t>(from)});
                          }
                        });
  for (std::vector<CallWatcher>& of_lane : watchers) std::ranges::sort(of_lane);
}

}  // namespace ranksight
