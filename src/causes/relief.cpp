#include "causes/relief.hpp"
#include <numeric>

namespace ranksight {

Relief::Relief(const Scope& scope, std::uint32_t rank)
    : rank_(rank), first_lane_(scope.graph.first_lane(rank)), nodes_(scope.graph.nodes_of(rank)) {
  for (const Node& node : nodes_) by_lane_.push_back(scope.graph.arena->allocate<Time>(node.calls.size()));
}

void Relief::remove(Time begin, Time amount) {
  total_ += amount;
  for (std::size_t lane = 0; lane < nodes_.size(); ++lane) {
    const std::span<const SyncCall> calls = nodes_[lane].calls;
    const auto next = std::ranges::upper_bound(calls, begin, {}, &SyncCall::begin);
    if (next != calls.end()) by_lane_[lane][static_cast<std::size_t>(next - calls.begin())] += amount;
  }
}

void Relief::close() {
  for (const std::span<Time> amounts : by_lane_) std::partial_sum(amounts.begin(), amounts.end(), amounts.begin());
}

}  // namespace ranksight
