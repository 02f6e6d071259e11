#include "fabric/diff.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"

namespace ranksight {
namespace {

std::vector<std::string> hosts_missing_from(const FabricTest& other, const FabricTest& test) {
  std::set<std::string> hosts;
  for (const Endpoint& endpoint : test.endpoints) hosts.insert(endpoint.host);
  for (const Endpoint& endpoint : other.endpoints) hosts.erase(endpoint.host);
  return {hosts.begin(), hosts.end()};
}

// Both, with the endpoints of `after` that `before` has too.
std::pair<SharedFabric, SharedFabric> common_parts(const FabricTest& before, const FabricTest& after) {
  std::vector<Endpoint> known = before.endpoints;
  const std::vector<std::size_t> in_before = match_endpoints(after.endpoints, known);
  std::vector<Endpoint> common;
  std::vector<std::size_t> old_places(before.size(), after.size());
  std::vector<std::size_t> new_places(after.size(), after.size());
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (in_before[at] >= before.size()) continue;
    old_places[in_before[at]] = new_places[at] = common.size();
    common.push_back(after.endpoints[at]);
  }
  if (common.size() < 2) throw Error("the two fabric tests share no pair of ranks. Name two tests of the same hosts.");
  return {std::make_shared<FabricTest>(pooled({&before}, {old_places}, common)),
          std::make_shared<FabricTest>(pooled({&after}, {new_places}, common))};
}

// What is unknown counts as a gain.
double loss_order(double change) { return std::fmin(change, std::numeric_limits<double>::infinity()); }

void compare_hosts(const FabricTest& before, const FabricTest& after, FabricDiff& diff) {
  for (std::size_t from = 0; from < after.size(); ++from) {
    const auto means = [&](Direction direction) {
      return BandwidthChange{row_mean(before.table(direction), from), row_mean(after.table(direction), from)};
    };
    diff.hosts.push_back({after.endpoints[from], means(Direction::send), means(Direction::recv)});
    PairChange worst;
    for (std::size_t to = 0; to < after.size(); ++to) {
      const BandwidthChange change{before.table(Direction::send).at(from, to),
                                   after.table(Direction::send).at(from, to)};
      if (change.relative() < std::fmin(worst.bandwidth.relative(), 0))
        worst = {after.endpoints[from], after.endpoints[to], change};
    }
    if (worst.bandwidth.before > 0) diff.pairs.push_back(worst);
  }
  std::ranges::stable_sort(diff.hosts, {}, [](const HostChange& host) {
    return loss_order(std::fmin(host.send.relative(), host.recv.relative()));
  });
  std::ranges::stable_sort(diff.pairs, {}, [](const PairChange& pair) { return pair.bandwidth.relative(); });
}

}  // namespace

double FabricDiff::worst_change() const {
  return std::fmin(harmonic_mean(Direction::send).relative(), harmonic_mean(Direction::recv).relative());
}

FabricDiff diff_of(const FabricTest& before, const FabricTest& after) {
  FabricDiff diff{.only_before = hosts_missing_from(after, before), .only_after = hosts_missing_from(before, after)};
  const auto [old_ranks, new_ranks] = common_parts(before, after);
  for (const Direction direction : directions) {
    diff.before.at(raw(direction)) = figures_of(old_ranks->table(direction));
    diff.after.at(raw(direction)) = figures_of(new_ranks->table(direction));
  }
  if (const SharedFabric new_hosts = by_host(new_ranks); new_hosts->size() > 1) {
    compare_hosts(*by_host(old_ranks), *new_hosts, diff);
  } else {
    compare_hosts(*old_ranks, *new_ranks, diff);
  }
  return diff;
}

}  // namespace ranksight
