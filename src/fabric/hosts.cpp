#include "fabric/hosts.hpp"

#include <map>

#include "base/statistics.hpp"
#include "fabric/summary.hpp"

namespace ranksight {
namespace {

// The two directions of a pair share their locality and differ by chance.
float noise_of_a_cell(const LogSquare& speeds) {
  const std::vector<float> differences =
      sample_of_pairs(speeds.size(), [&](std::size_t a, std::size_t b) { return speeds.at(a, b) - speeds.at(b, a); });
  return static_cast<float>(robust_deviation(differences) / std::sqrt(2.0));
}

void take_medians(const LogSquare& speeds, HostLevels& levels) {
  constexpr std::size_t band = 16;  // columns that are gathered together, a cache line at a time
  const std::size_t size = speeds.size();
  levels.out.resize(size);
  levels.in.resize(size);
  parallel_for((size + band - 1) / band, [&](std::size_t index) {
    const std::size_t first = index * band;
    std::vector<std::vector<float>> columns(std::min(band, size - first), std::vector<float>(size));
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t at = 0; at < columns.size(); ++at) columns[at][row] = speeds.at(row, first + at);
    }
    for (std::size_t at = 0; at < columns.size(); ++at) {
      std::vector<float> row(size);
      for (std::size_t column = 0; column < size; ++column) row[column] = speeds.at(first + at, column);
      levels.out[first + at] = known_median(std::move(row));
      levels.in[first + at] = known_median(std::move(columns[at]));
    }
  });
}

// Hosts behind one bad switch reach each other at full speed, whereas two bad hosts do not.
std::vector<std::vector<std::size_t>> cliques(const std::vector<std::size_t>& suspects, const LogSquare& speeds,
                                              float usual) {
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t host : suspects) {
    std::vector<std::size_t>* best = nullptr;
    float best_speed = usual - least_fabric_drop / 2;
    for (std::vector<std::size_t>& group : groups) {
      std::vector<float> within;
      within.reserve(group.size());
      for (const std::size_t member : group) within.push_back((speeds.at(host, member) + speeds.at(member, host)) / 2);
      if (const float speed = known_median(std::move(within)); speed > best_speed) {
        best = &group;
        best_speed = speed;
      }
    }
    (best ? *best : groups.emplace_back()).push_back(host);
  }
  return groups;
}

}  // namespace

HostLevels find_slow_hosts(const LogSquare& speeds) {
  constexpr float errors_of_a_median = 4 * 1.25F;
  HostLevels levels{};
  take_medians(speeds, levels);
  const float usual_out = known_median(levels.out);
  const float usual_in = known_median(levels.in);
  levels.usual = (usual_out + usual_in) / 2;
  const float least_drop = std::max(least_fabric_drop, errors_of_a_median * noise_of_a_cell(speeds) /
                                                           std::sqrt(static_cast<float>(speeds.size() - 1)));

  std::vector<std::size_t> slow_both_ways;
  for (std::size_t host = 0; host < speeds.size(); ++host) {
    const float out_drop = usual_out - levels.out[host];
    const float in_drop = usual_in - levels.in[host];
    const float greater = std::fmax(out_drop, in_drop);
    if (std::isnan(greater) || greater <= least_drop) continue;
    // Locality lowers both directions alike, so it is their difference that tells a one-sided fault.
    if (std::abs(out_drop - in_drop) <= greater / 2) {
      slow_both_ways.push_back(host);
    } else if (greater == out_drop) {
      levels.slow.push_back({HostFault::sender, {host}, levels.out[host]});
    } else {
      levels.slow.push_back({HostFault::receiver, {host}, levels.in[host]});
    }
  }
  for (std::vector<std::size_t>& members : cliques(slow_both_ways, speeds, levels.usual)) {
    std::vector<float> own;
    own.reserve(members.size());
    for (const std::size_t host : members) own.push_back((levels.out[host] + levels.in[host]) / 2);
    const HostFault fault = members.size() == 1 ? HostFault::node : HostFault::group;
    levels.slow.push_back({fault, std::move(members), known_median(std::move(own))});
  }
  return levels;
}

std::vector<SlowEndpoint> find_slow_ranks(const FabricTest& by_rank) {
  const std::vector<Endpoint>& endpoints = by_rank.endpoints;
  std::map<std::string_view, std::vector<std::size_t>> hosts;
  for (std::size_t at = 0; at < endpoints.size(); ++at) hosts[endpoints[at].host].push_back(at);
  std::vector<const std::vector<std::size_t>*> host_of(endpoints.size());
  for (std::size_t at = 0; at < endpoints.size(); ++at) host_of[at] = &hosts[endpoints[at].host];

  const LogSquare speeds = log_speeds(by_rank);
  std::vector<float> levels(endpoints.size());
  parallel_for(endpoints.size(), [&](std::size_t from) {
    std::vector<float> abroad;
    for (std::size_t to = 0; to < endpoints.size(); ++to) {
      if (host_of[to] != host_of[from]) abroad.push_back(speeds.at(from, to));
    }
    levels[from] = known_median(std::move(abroad));
  });

  // Hosts with as many ranks share their adapters alike, and ranks of one turn are placed alike on them.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> alike;
  for (const auto& [host, ranks] : hosts) {
    for (std::size_t turn = 0; ranks.size() > 1 && turn < ranks.size(); ++turn)
      alike[{ranks.size(), turn}].push_back(ranks[turn]);
  }
  const float least_drop = std::max(least_fabric_drop, 3 * noise_of_a_cell(speeds));
  std::vector<SlowEndpoint> slow;
  for (const auto& [kind, ranks] : alike) {
    std::vector<float> theirs;
    theirs.reserve(ranks.size());
    for (const std::size_t rank : ranks) theirs.push_back(levels[rank]);
    const float usual = known_median(std::move(theirs));
    for (const std::size_t rank : ranks) {
      if (usual - levels[rank] > least_drop) slow.push_back({rank, levels[rank], usual});
    }
  }
  std::ranges::sort(slow, {}, &SlowEndpoint::endpoint);
  return slow;
}

}  // namespace ranksight
