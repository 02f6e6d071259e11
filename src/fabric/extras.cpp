#include "fabric/extras.hpp"

#include <set>

#include "base/statistics.hpp"

namespace ranksight {
namespace {

std::vector<FabricExtra> extras_of(const FabricTest& test, FabricExtra::Kind kind) {
  std::vector<FabricExtra> found;
  std::ranges::copy_if(test.extras, std::back_inserter(found), [&](const auto& extra) { return extra.kind == kind; });
  return found;
}

double median_by(const std::vector<FabricExtra>& extras, double FabricExtra::* value) {
  std::vector<double> values;
  values.reserve(extras.size());
  for (const FabricExtra& extra : extras) values.push_back(extra.*value);
  return median_of(std::move(values));
}

}  // namespace

Retests weigh_retests(const FabricTest& by_host, const HostLevels& hosts, std::vector<SlowLink>& links) {
  Retests retests{median_by(extras_of(by_host, FabricExtra::Kind::control), &FabricExtra::second)};
  if (retests.control == 0) return retests;
  std::map<std::string, std::size_t> sound;  // hosts that are not accused themselves
  for (std::size_t at = 0; at < by_host.size(); ++at) sound[by_host.endpoints[at].host] = at;
  for (const SlowHosts& slow : hosts.slow) {
    for (const std::size_t member : slow.members) sound.erase(by_host.endpoints[member].host);
  }

  // A flow that was ever fast is not broken, so of several retests the best counts.
  std::map<std::pair<std::size_t, std::size_t>, double> flows;
  for (const FabricExtra& retest : extras_of(by_host, FabricExtra::Kind::retest)) {
    const auto from = sound.find(retest.from.host);
    const auto to = sound.find(retest.to.host);
    if (from == sound.end() || to == sound.end() || from == to) continue;
    double& best = flows[{from->second, to->second}];
    best = std::max(best, retest.second);
  }
  const auto drop_of = [&](double alone) {
    return static_cast<float>(std::log(retests.control / std::max(alone, 1 / BandwidthTable::cells_per_unit)));
  };
  std::erase_if(links, [&](const SlowLink& link) { return flows.contains({link.from, link.to}); });
  for (const auto& [flow, alone] : flows) {
    const auto back = flows.find({flow.second, flow.first});
    const bool is_slow_back = back != flows.end() && drop_of(back->second) > least_fabric_drop;
    if (drop_of(alone) <= least_fabric_drop) {
      retests.cleared += is_slow_back ? 0 : 1;
    } else if (retests.slow_alone.try_emplace(std::minmax(flow.first, flow.second), alone).second) {
      links.push_back({flow.first, flow.second, drop_of(alone), is_slow_back});
    }
  }
  return retests;
}

std::optional<FabricFinding> find_corruption(const FabricTest& test) {
  const std::vector<FabricExtra> flows = extras_of(test, FabricExtra::Kind::corrupt);
  if (flows.empty()) return std::nullopt;
  std::set<std::string> hosts;
  for (const FabricExtra& flow : flows) hosts.insert({flow.from.host, flow.to.host});
  return FabricFinding{CorruptData{flows}, {hosts.begin(), hosts.end()}};
}

std::optional<FabricFinding> find_high_latency(const FabricTest& test) {
  constexpr double least_microseconds = 1;
  std::vector<FabricExtra> extras = extras_of(test, FabricExtra::Kind::latency);
  if (extras.size() < 3) return std::nullopt;
  const double usual = median_by(extras, &FabricExtra::first);
  std::ranges::stable_sort(extras, std::greater(), &FabricExtra::first);
  std::set<std::string> seen;
  std::erase_if(extras, [&](const FabricExtra& one) {
    return one.first <= 2 * usual + least_microseconds || !seen.insert(one.from.host).second;
  });
  if (extras.empty()) return std::nullopt;
  FabricFinding finding{HighLatency{extras, usual}};
  for (const FabricExtra& extra : extras) finding.hosts.push_back(extra.from.host);
  return finding;
}

}  // namespace ranksight
