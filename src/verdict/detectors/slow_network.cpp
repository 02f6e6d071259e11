#include "verdict/detectors/slow_network.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

using Link = std::pair<std::uint32_t, std::uint32_t>;  // from one host to another

// Small messages take their time by the call, and large ones by the byte.
double weight_of(const Exchange& exchange) {
  return std::max(exchange.bytes, threshold::large_bytes * static_cast<double>(exchange.calls));
}

double pace_of(const Exchange& exchange) { return static_cast<double>(exchange.moving) / weight_of(exchange); }

std::set<Link> links_of(const Exchange& exchange) {
  std::set<Link> links;
  for (const std::uint32_t from : exchange.from) links.emplace(from, exchange.host);
  for (const std::uint32_t to : exchange.to) links.emplace(exchange.host, to);
  return links;
}

// A call that moves data with several hosts is as slow as the slowest. So the suspect is a host or a link that takes
// part in the slow calls, and that no quick arrival clears. A quick send clears nothing, as it may only be buffered.
class NetworkInquiry {
 public:
  explicit NetworkInquiry(std::vector<Exchange> exchanges) : exchanges_(std::move(exchanges)) {
    std::erase_if(exchanges_, [](const Exchange& one) { return one.calls < threshold::least_exchanges; });
    for (const Exchange& exchange : exchanges_) {
      if (!exchange.from.empty()) paces_[exchange.size_class].push_back(pace_of(exchange));
    }
    for (auto& [size, paces] : paces_) std::ranges::sort(paces);
    for (const Exchange& exchange : exchanges_) {
      if (slowdown_of(exchange) >= threshold::least_slowdown) slow_.push_back(&exchange);
    }
    clear_sound_links();
  }

  struct Suspicion {
    SlowNetwork::Fault fault = SlowNetwork::Fault::host;
    std::vector<std::uint32_t> hosts{};
    std::set<const Exchange*> explains{};
    std::vector<std::uint32_t> or_link{};
  };

  // Empty if nothing is slow.
  std::optional<Suspicion> best() const {
    std::map<Link, Suspicion> links;
    std::map<std::uint32_t, Suspicion> hosts;
    for (const Exchange* exchange : slow_) {
      for (const Link& link : links_of(*exchange)) {
        if (sound_.contains(link)) continue;
        const Link either_way = std::minmax(link.first, link.second);
        links.try_emplace(either_way, Suspicion{SlowNetwork::Fault::link, {link.first, link.second}})
            .first->second.explains.insert(exchange);
        if (!sends_well_.contains(link.first)) suspect_host(link.first, hosts).explains.insert(exchange);
        if (!sends_well_.contains(link.second) && !receives_well_.contains(link.second))
          suspect_host(link.second, hosts).explains.insert(exchange);
      }
    }
    if (links.empty()) return std::nullopt;
    const auto excess = [this](const auto& entry) { return excess_in(entry.second); };
    const auto link = std::ranges::max_element(links, {}, excess);
    // A host with one slow link is only that link. One with several is likelier than a link that explains as much.
    std::erase_if(hosts, [&](const auto& entry) {
      return std::ranges::count_if(links, [&](const auto& one) {
               return one.first.first == entry.first || one.first.second == entry.first;
             }) < 2;
    });
    const auto host = std::ranges::max_element(hosts, {}, excess);
    if (host == hosts.end() || excess(*host) < threshold::as_much * excess(*link)) return link->second;
    Suspicion suspicion = host->second;
    if (excess(*link) >= threshold::as_much * excess(*host)) suspicion.or_link = link->second.hosts;
    return suspicion;
  }

  double usual_time(const Exchange& exchange) const {
    const auto paces = paces_.find(exchange.size_class);
    if (paces == paces_.end()) return static_cast<double>(exchange.moving);
    const auto place =
        static_cast<std::size_t>(threshold::usual_quantile * static_cast<double>(paces->second.size() - 1));
    return paces->second[place] * weight_of(exchange);
  }
  double excess_in(const Exchange& exchange) const {
    return static_cast<double>(exchange.moving) - usual_time(exchange);
  }

 private:
  double slowdown_of(const Exchange& exchange) const {
    return static_cast<double>(exchange.moving) / std::max(usual_time(exchange), 1.0);
  }

  double excess_in(const Suspicion& suspicion) const {
    double sum = 0;
    for (const Exchange* exchange : suspicion.explains) sum += excess_in(*exchange);
    return sum;
  }

  // A link that is narrow passes small messages well, so only those as large as the slow ones clear it.
  void clear_sound_links() {
    if (slow_.empty()) return;
    const int size = std::ranges::max(slow_, {}, [this](const Exchange* one) { return excess_in(*one); })->size_class;
    for (const Exchange& exchange : exchanges_) {
      if (exchange.size_class < size || slowdown_of(exchange) > threshold::most_sound_slowdown) continue;
      for (const std::uint32_t from : exchange.from) {
        sound_.emplace(from, exchange.host);
        sends_well_.insert(from);
        receives_well_.insert(exchange.host);
      }
    }
  }

  Suspicion& suspect_host(std::uint32_t host, std::map<std::uint32_t, Suspicion>& hosts) const {
    const auto fault = receives_well_.contains(host) ? SlowNetwork::Fault::sender : SlowNetwork::Fault::host;
    return hosts.try_emplace(host, Suspicion{fault, {host}}).first->second;
  }

  std::vector<Exchange> exchanges_;
  std::map<int, std::vector<double>> paces_;  // of arrivals, by size; rising
  std::vector<const Exchange*> slow_;
  std::set<Link> sound_;
  std::set<std::uint32_t> sends_well_;
  std::set<std::uint32_t> receives_well_;
};

}  // namespace

std::vector<Found<SlowNetwork>> SlowNetwork::find(const Evidence& evidence) {
  const Ledger& ledger = evidence.ledger;
  if (ledger.share_of(Cause::transfer) < threshold::least_network_loss) return {};
  const NetworkInquiry inquiry(evidence.events.exchanges());
  const auto suspicion = inquiry.best();
  if (!suspicion) return {};

  SlowNetwork facts{.fault = suspicion->fault};
  std::map<std::uint32_t, double> excess_by_rank;
  double usual = 0;
  for (Time most = 0; const Exchange* exchange : suspicion->explains) {
    excess_by_rank[exchange->rank] += inquiry.excess_in(*exchange);
    usual += inquiry.usual_time(*exchange);
    facts.bytes += exchange->bytes;
    facts.moving += exchange->moving;
    facts.calls += exchange->calls;
    if (exchange->moving <= most) continue;
    most = exchange->moving;
    facts.call = {evidence.name_of(exchange->function).value_or(""), evidence.place_of(exchange->site)};
  }
  facts.slowdown = static_cast<double>(facts.moving) / std::max(usual, 1.0);
  // The rank that loses most holds the others up.
  const auto saving = std::min(static_cast<Time>(std::ranges::max(excess_by_rank | std::views::values)),
                               ledger.span_of(ledger[Cause::transfer]));

  for (const std::uint32_t host : suspicion->or_link) facts.or_link.push_back(evidence.judged.ranks[host].host);
  Focus focus{.function = facts.call.function, .place = facts.call.place};
  for (const std::uint32_t host : suspicion->hosts) focus.hosts.push_back(evidence.judged.ranks[host].host);
  for (const JudgedRank& rank : evidence.judged.ranks) {
    if (std::ranges::count(focus.hosts, rank.host) > 0) focus.ranks.push_back(rank.rank);
  }
  return {{std::move(facts),
           std::move(focus),
           Int128{saving} * ledger.workers,
           saving,
           {{Cause::transfer}, evidence.least_share(threshold::least_plain_loss)}}};
}

}  // namespace ranksight
