#include "causes/exchanges.hpp"

#include <cmath>
#include <map>

namespace ranksight {
namespace {

// Where a rank's partners keep changing, more would tell nothing new.
constexpr std::size_t most_exchanges_a_rank = 256;

// By rank. Empty if a host is unknown, or all are one.
std::vector<std::uint32_t> first_ranks_of_hosts(const Scope& scope) {
  std::map<std::string_view, std::uint32_t> firsts;
  std::vector<std::uint32_t> hosts;
  hosts.reserve(scope.graph.rank_count());
  for (std::uint32_t rank = 0; rank < scope.graph.rank_count(); ++rank)
    hosts.push_back(firsts.try_emplace(scope.trace.lanes[scope.lanes_of(rank).front()].host, rank).first->second);
  return firsts.size() < 2 || firsts.contains("") ? std::vector<std::uint32_t>() : hosts;
}

void add_once(std::vector<std::uint32_t>& hosts, std::uint32_t host) {
  if (const auto place = std::ranges::lower_bound(hosts, host); place == hosts.end() || *place != host)
    hosts.insert(place, host);
}

std::vector<Exchange> exchanges_of_rank(const Scope& scope, const WaitStates& waits, std::uint32_t rank,
                                        const std::vector<std::uint32_t>& hosts) {
  std::vector<Exchange> all;
  std::map<std::tuple<int, std::vector<std::uint32_t>, std::vector<std::uint32_t>>, std::size_t> places;
  decltype(places)::key_type key;
  scope.graph.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
    auto& [size_class, from, to] = key;
    from.clear();
    to.clear();
    for (const Edge& edge : scope.graph.edges_of(ref)) {
      const std::uint32_t host = hosts[scope.graph.rank_of(edge.cause)];
      if (host != hosts[rank] && edge.type == EdgeType::message) add_once(from, host);
      if (host != hosts[rank] && edge.type == EdgeType::receive_posted) add_once(to, host);
    }
    if ((from.empty() && to.empty()) || !scope.judged.contains(scope.place(rank, call.begin))) return;
    size_class = std::ilogb(std::max(call.bytes, 1.0F)) / 2;
    auto place = places.find(key);
    if (place == places.end()) {
      if (all.size() == most_exchanges_a_rank) return;
      place = places.emplace(key, all.size()).first;
      all.push_back({.rank = rank,
                     .host = hosts[rank],
                     .size_class = size_class,
                     .from = from,
                     .to = to,
                     .function = call.function,
                     .site = call.site});
    }
    Exchange& exchange = all[place->second];
    ++exchange.calls;
    exchange.bytes += static_cast<double>(call.bytes);
    exchange.moving += static_cast<Time>(waits.of(ref).split.moving);
  });
  return all;
}

}  // namespace

std::vector<Exchange> exchanges_of(const Scope& scope, const WaitStates& waits) {
  const std::vector<std::uint32_t> hosts = first_ranks_of_hosts(scope);
  std::vector<Exchange> all;
  if (hosts.empty()) return all;
  for (auto& own : scope.map_chosen([&](std::uint32_t rank) { return exchanges_of_rank(scope, waits, rank, hosts); }))
    std::ranges::move(own, std::back_inserter(all));
  return all;
}

}  // namespace ranksight
