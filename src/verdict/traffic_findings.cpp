#include "verdict/traffic_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t tiny_bytes = 128;
constexpr std::uint64_t many_messages = 1000;
constexpr double many_a_second = 2000;  // for each rank
constexpr std::size_t least_ranks_round_a_hub = 4;
constexpr double hub_share = 0.8;
constexpr std::uint64_t least_hub_bytes = std::uint64_t{1} << 20U;  // or else messages
constexpr std::uint64_t least_hub_messages = 100;

std::optional<Finding> tiny_messages(const Sites& sites, const Scope& scope) {
  const SiteRow* worst = nullptr;
  for (const SiteRow& row : sites.rows) {
    const bool is_tiny = row.operation <= Operation::send && row.type != TransferType::local &&
                         row.tally.total <= Int128{tiny_bytes} * row.tally.count;
    if (is_tiny && (!worst || row.tally.count > worst->tally.count)) worst = &row;
  }
  const double rank_seconds =
      static_cast<double>(scope.elapsed.end - scope.elapsed.begin) / 1e9 * static_cast<double>(scope.chosen.size());
  if (worst == nullptr || worst->tally.count < std::max(many_messages, 200 * scope.chosen.size()) ||
      static_cast<double>(worst->tally.count) < many_a_second * rank_seconds) {
    return std::nullopt;
  }
  const Site& site = scope.trace.sites[worst->site];
  std::vector<std::string> path = scope.trace.path(worst->context);
  path.erase(path.begin(), path.end() - std::min<std::ptrdiff_t>(std::ssize(path), 2));
  const std::string place = worst->site == SiteId::none ? joined(path, " > ") : site.place();
  Finding finding{.kind = "tiny_messages", .command = "sites", .arguments = {"--by", "peer"}};
  if (!path.empty()) finding.function = path.back();
  finding.sentences = {
      fmt::format("Many tiny messages: `{}` makes {} of {} on average.", place.empty() ? "one site" : place,
                  counted(worst->tally.count, name_of(worst->operation)),
                  size_text(rounded_mean(worst->tally.total, worst->tally.count))),
      "Each pays the network's latency, so fewer and larger ones would be quicker."};
  finding.evidence = {fmt::format(
      "{} a second on each rank",
      count_text(static_cast<Int128>(static_cast<double>(worst->tally.count) / std::max(rank_seconds, 1e-9))))};
  return finding;
}

std::optional<Finding> traffic_hub(const Traffic& traffic, const Scope& scope) {
  struct Inflow {
    Int128 bytes = 0;
    Int128 messages = 0;
    std::size_t senders = 0;
  };
  std::map<Rank, Inflow> inflows;
  Int128 total = 0;
  for (const Flow& flow : traffic.flows) {
    if (flow.from == flow.to) continue;
    inflows[flow.to].bytes += flow.bytes;
    inflows[flow.to].messages += flow.messages;
    ++inflows[flow.to].senders;
    total += flow.bytes;
  }
  if (total == 0 || scope.chosen.size() < least_ranks_round_a_hub) return std::nullopt;
  const auto& [rank, inflow] = *std::ranges::max_element(inflows, {}, [](const auto& one) { return one.second.bytes; });
  if (share(inflow.bytes, total) < hub_share || 4 * inflow.senders < 3 * (scope.chosen.size() - 1)) return std::nullopt;
  if (inflow.bytes < least_hub_bytes && inflow.messages < least_hub_messages) return std::nullopt;
  return Finding{.kind = "traffic_hub",
                 .ranks = {rank},
                 .sentences = {fmt::format("The traffic goes to one rank: rank {} receives {:.0f}% of all bytes.", rank,
                                           100 * share(inflow.bytes, total)),
                               "That can become a bottleneck as the job grows."},
                 .evidence = {fmt::format("{} from {}", size_text(inflow.bytes), counted(inflow.senders, "rank"))},
                 .command = "matrix"};
}

}  // namespace

std::vector<bool> masters_of(const Traffic& traffic, const Scope& scope) {
  std::vector<std::pair<Rank, Rank>> pairs;
  for (const Flow& flow : traffic.flows) {
    if (flow.from != flow.to) pairs.insert(pairs.end(), {{flow.from, flow.to}, {flow.to, flow.from}});
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<std::size_t> partners(scope.is_chosen.size() + 1);
  for (const auto& [rank, other] : pairs) ++partners[scope.trace.lanes.position_of(rank)];
  partners.resize(scope.is_chosen.size());
  const std::size_t usual = median_of(partners);
  std::vector<bool> masters;
  masters.reserve(partners.size());
  for (const std::size_t count : partners)
    masters.push_back(count >= 3 && 4 * count >= 3 * (partners.size() - 1) && 2 * count >= 5 * usual);
  return masters;
}

std::vector<Finding> traffic_findings(const Sites& sites, const Traffic& traffic, const Scope& scope) {
  std::vector<Finding> findings;
  for (const std::optional<Finding>& finding : {tiny_messages(sites, scope), traffic_hub(traffic, scope)}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace ranksight
