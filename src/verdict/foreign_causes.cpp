#include "verdict/foreign_causes.hpp"

#include <algorithm>
#include <map>

namespace ranksight {

ForeignCauses::ForeignCauses(const Scope& scope, const WaitStates& waits)
    : wanted(scope.graph.ranks.size()), watchers(wanted.size()) {
  const SyncGraph& graph = scope.graph;
  if (graph.team().is_alone()) return;
  own_contributors.resize(graph.meetings);
  graph.for_each_call([&](const CallRef& ref, const SyncCall& call) {
    if (call.contributes) ++own_contributors[call.meeting];
    for (const Link& link : graph.ranks[ref.rank].links_of(ref.call)) {
      if (!graph.shares.is_own(link.cause.rank) && waits.binds(link, waits.times_of(ref)))
        wanted[link.cause.rank].push_back(link.cause.call);
    }
  });

  using CallsByRank = std::map<std::uint32_t, std::vector<std::uint32_t>>;
  std::vector<CallsByRank> requests(graph.team().size());
  for (std::uint32_t rank = 0; rank < wanted.size(); ++rank) {
    std::vector<std::uint32_t>& calls = wanted[rank];
    std::ranges::sort(calls);
    calls.erase(std::ranges::unique(calls).begin(), calls.end());
    if (!calls.empty()) requests[graph.shares.owner(rank)][rank] = calls;
  }
  graph.team().exchange([&](std::size_t to) { return encoded(requests[to]); },
                        [&](std::size_t from, std::string_view bytes) {
                          CallsByRank asked;
                          decode(bytes, asked);
                          for (const auto& [rank, calls] : asked) {
                            for (const std::uint32_t call : calls)
                              watchers[rank].push_back({call, static_cast<std::uint32_t>(from)});
                          }
                        });
  for (std::vector<CallWatcher>& of_rank : watchers) std::ranges::sort(of_rank);
}

}  // namespace ranksight
