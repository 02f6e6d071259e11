#include "graph/graph.hpp"

namespace ranksight {

Graph::Graph(const LaneTable& table, Shares of_ranks, GraphMeans means)
    : GraphMeans(std::move(means)), shares(std::move(of_ranks)), rank_starts_{0} {
  for (std::uint32_t rank = 0; rank < table.ranks().size(); ++rank) {
    lanes.resize(lanes.size() + table.lanes_at(rank).size(), {rank});
    rank_starts_.push_back(static_cast<std::uint32_t>(lanes.size()));
  }
}

void Graph::for_each_rank(const std::function<void(std::uint32_t)>& body) const {
  progress->start(shares.own().size());
  shares.for_each_own([&](std::uint32_t rank) {
    body(rank);
    progress->advance(1);
  });
}

CallRef Graph::last_call_of(std::uint32_t rank) const {
  CallRef last;
  for (std::uint32_t lane = first_lane(rank); lane < first_lane(rank + 1); ++lane) {
    const std::span<const SyncCall> calls = lanes[lane].calls;
    if (!calls.empty() && (!last.exists() || calls.back().begin >= (*this)[last].begin))
      last = {lane, static_cast<std::uint32_t>(calls.size() - 1)};
  }
  return last;
}

CallRef Graph::call_before(const CallRef& ref) const {
  for (const Edge& edge : edges_of(ref)) {
    if (edge.type == EdgeType::turn) return edge.cause;
  }
  return ref.call == 0 ? CallRef{} : CallRef{ref.lane, ref.call - 1};
}

}  // namespace ranksight
