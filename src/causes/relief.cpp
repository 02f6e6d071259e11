#include "causes/relief.hpp"

#include <numeric>

namespace ranksight {

Relief::Relief(const Scope& scope, std::uint32_t rank)
    : rank_(rank), first_lane_(scope.graph.first_lane(rank)), nodes_(scope.graph.nodes_of(rank)) {}

void Relief::remove(Time begin, Time amount) {
  if (amount == 0) return;
  total_ += amount;
  const bool goes_back = begin < std::exchange(latest_, begin);
  for (std::size_t lane = 0; lane < nodes_.size(); ++lane) {
    const std::span<const SyncCall> calls = nodes_[lane].calls;
    if (lane == by_lane_.size()) by_lane_.push_back({std::vector<Time>(calls.size())});
    auto& [amounts, next] = by_lane_[lane];
    if (goes_back) next = 0;
    while (next < calls.size() && calls[next].begin <= begin) ++next;
    if (next < calls.size()) amounts[next] += amount;
  }
}

void Relief::close() {
  for (auto& [amounts, next] : by_lane_) std::partial_sum(amounts.begin(), amounts.end(), amounts.begin());
}

}  // namespace ranksight
