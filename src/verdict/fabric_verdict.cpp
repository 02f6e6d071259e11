#include "verdict/fabric_verdict.hpp"

#include <fmt/format.h>

#include <map>

#include "base/host_list.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "verdict/fabric_extras.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_host_lines = 8;

std::string share_of_usual(float drop) { return fmt::format("{:.0f}%", 100 * std::exp(-drop)); }
std::string speed_text(float level) { return bandwidth_text(std::exp(level)); }

class FabricJudge {
 public:
  explicit FabricJudge(const FabricSummary& fabric) : ranks_(*fabric.ranks), hosts_(*fabric.hosts) {
    for (const Endpoint& endpoint : ranks_.endpoints) ranks_of_[endpoint.host].push_back(endpoint.rank);
  }

  Verdict run() {
    if (hosts_.size() >= 3) {
      compare_hosts();
    } else {
      verdict_.notes.push_back(
          fmt::format("The test covers {}. It takes three to tell which is slow.", counted(hosts_.size(), "host")));
    }
    std::ranges::stable_sort(weighed_, std::greater(), &Weighed::cost);
    verdict_.findings = corruption_findings(ranks_);
    for (Weighed& one : weighed_) verdict_.findings.push_back(std::move(one.finding));
    std::ranges::move(latency_findings(ranks_), std::back_inserter(verdict_.findings));
    for (Finding& finding : verdict_.findings) complete(finding);
    return std::move(verdict_);
  }

 private:
  struct Weighed {
    Finding finding;
    double cost;  // the bandwidth lost, in whole flows
  };

  const std::string& host(std::size_t index) const { return hosts_.endpoints[index].host; }

  void add(Finding finding, std::size_t flows, float drop) {
    weighed_.push_back({std::move(finding), static_cast<double>(flows) * (1 - std::exp(-drop))});
  }

  void complete(Finding& finding) const {
    if (finding.ranks.empty()) {
      for (const std::string& name : finding.hosts) {
        if (const auto found = ranks_of_.find(name); found != ranks_of_.end())
          finding.ranks.insert(finding.ranks.end(), found->second.begin(), found->second.end());
      }
      std::ranges::sort(finding.ranks);
    }
    if (finding.hosts.size() > 1) finding.sentences.push_back("Host list: " + host_list(finding.hosts));
    finding.command = "matrix";
    if (finding.kind == "slow_link") finding.arguments = {"--ranks", rank_list_text(finding.ranks)};
  }

  void compare_hosts() {
    LogSquare speeds = log_speeds(hosts_);
    levels_ = find_slow_hosts(speeds);
    SlowLinks links = find_slow_links(std::move(speeds), levels_);
    if (ranks_.size() > hosts_.size()) add_ranks();
    const Retests retests = weigh_retests(hosts_, levels_, links.links);
    add_singles(HostFault::node, "slow_node", "is slow both ways", "are slow both ways");
    add_singles(HostFault::sender, "slow_sender", "sends slowly", "send slowly");
    add_singles(HostFault::receiver, "slow_node", "receives slowly", "receive slowly");
    for (const SlowHosts& slow : levels_.slow) {
      if (slow.fault == HostFault::group) add_group(slow);
    }
    for (const SlowLink& link : links.links) add_link(link, retests);
    if (retests.cleared > 0) {
      verdict_.notes.push_back(
          fmt::format("{} slow under load ran at full speed alone: that is congestion, not a fault.",
                      counted(retests.cleared, "flow")));
    }
    if (links.congested > 0) {
      verdict_.notes.push_back(
          fmt::format("{} slower than the pairs around them could be so by contention. ranksight-fabric tells which, "
                      "by retesting suspects alone.",
                      counted(links.congested, "pair")));
    }
  }

  void add_singles(HostFault fault, std::string kind, std::string_view of_one, std::string_view of_many) {
    std::vector<SlowHosts> slow;
    std::ranges::copy_if(levels_.slow, std::back_inserter(slow), [&](const auto& one) { return one.fault == fault; });
    if (slow.empty()) return;
    std::ranges::stable_sort(slow, {}, &SlowHosts::level);
    Finding finding{.kind = std::move(kind)};
    for (const SlowHosts& one : slow) {
      const std::size_t at = one.members.front();
      finding.hosts.push_back(host(at));
      if (finding.evidence.size() == most_host_lines) continue;
      finding.evidence.push_back(fmt::format("`{}` sends at {} and receives at {}, as the median over the other hosts.",
                                             host(at), speed_text(levels_.out[at]), speed_text(levels_.in[at])));
    }
    const float drop = levels_.usual - slow.front().level;
    const std::string usual = fmt::format("{} of the usual {}", share_of_usual(drop), speed_text(levels_.usual));
    finding.sentences = {slow.size() == 1
                             ? fmt::format("Node `{}` {}: it gets {}.", finding.hosts[0], of_one, usual)
                             : fmt::format("{} {}: the worst, `{}`, gets {}.", counted(slow.size(), "node"), of_many,
                                           finding.hosts[0], usual)};
    add(std::move(finding), slow.size() * hosts_.size() * (fault == HostFault::node ? 2 : 1), drop);
  }

  void add_group(const SlowHosts& group) {
    const float drop = levels_.usual - group.level;
    Finding finding{.kind = "slow_group"};
    for (const std::size_t member : group.members) finding.hosts.push_back(host(member));
    finding.sentences = {
        fmt::format("A group of {} is slow to and from the rest: it gets {} of the usual {}.",
                    counted(group.members.size(), "node"), share_of_usual(drop), speed_text(levels_.usual)),
        "Among themselves they run at full speed, so suspect the switch or uplinks that they share."};
    add(std::move(finding), 2 * group.members.size() * (hosts_.size() - group.members.size()), drop);
  }

  void add_link(const SlowLink& link, const Retests& retests) {
    Finding finding{.kind = "slow_link", .hosts = {host(link.from), host(link.to)}};
    const std::string ends = link.both_ways ? fmt::format("between `{}` and `{}`", host(link.from), host(link.to))
                                            : fmt::format("from `{}` to `{}`", host(link.from), host(link.to));
    finding.sentences = {
        fmt::format("The link {} is slow: it gets {} of what like pairs do.", ends, share_of_usual(link.drop))};
    const auto speed = [&](std::size_t from, std::size_t to) {
      const PairBandwidth pair = pair_bandwidth(hosts_, from, to);
      return bandwidth_text(std::fmin(pair.send, pair.recv));
    };
    finding.evidence = {fmt::format("{} there and {} back; both hosts are normal with the others.",
                                    speed(link.from, link.to), speed(link.to, link.from))};
    if (const auto found = retests.slow_alone.find(std::minmax(link.from, link.to));
        found != retests.slow_alone.end()) {
      finding.evidence.push_back(fmt::format("Retested alone it gets {}, and typical pairs {}: this is not congestion.",
                                             bandwidth_text(found->second), bandwidth_text(retests.control)));
    }
    add(std::move(finding), link.both_ways ? 2 : 1, link.drop);
  }

  // A host with a slow rank is accused for that rank, unless all its ranks are slow, or it belongs to a group.
  void add_ranks() {
    std::map<std::string, std::vector<SlowRank>> by_name;
    for (const SlowRank& slow : find_slow_ranks(ranks_)) by_name[ranks_.endpoints[slow.endpoint].host].push_back(slow);
    for (const SlowHosts& slow : levels_.slow) {
      for (const std::size_t member : slow.members) by_name.erase(host(member));
    }
    for (const auto& [name, slow] : by_name) {
      if (slow.size() == ranks_of_[name].size()) continue;
      Finding finding{.kind = "slow_node", .hosts = {name}};
      for (const SlowRank& one : slow) finding.ranks.push_back(ranks_.endpoints[one.endpoint].rank);
      const SlowRank& worst = *std::ranges::min_element(slow, {}, &SlowRank::level);
      finding.sentences = {
          fmt::format("Node `{}` is slow for only some of its ranks ({}): they get {} of the usual {}.", name,
                      rank_list_text(finding.ranks), share_of_usual(worst.usual - worst.level),
                      speed_text(worst.usual)),
          "Suspect the adapter that they use, or their binding to it."};
      add(std::move(finding), hosts_.size(), worst.usual - worst.level);
    }
  }

  const FabricTest& ranks_;
  const FabricTest& hosts_;
  std::map<std::string, std::vector<Rank>> ranks_of_;
  HostLevels levels_{};
  std::vector<Weighed> weighed_;
  Verdict verdict_;
};

// Tracers and launchers differ in whether they give the domain.
bool is_same_host(const std::string& one, const std::string& other) {
  const std::string first = lower_case(one) + ".";
  const std::string second = lower_case(other) + ".";
  return first.starts_with(second) || second.starts_with(first);
}

std::string fabric_sentence(const std::string& host, const Verdict& verdict, const FabricTest& hosts) {
  const auto is_it = [&](const std::string& other) { return is_same_host(host, other); };
  if (std::ranges::none_of(hosts.endpoints, is_it, &Endpoint::host))
    return fmt::format("Its host, `{}`, was not in the fabric test.", host);
  for (const Finding& finding : verdict.findings) {
    if (std::ranges::none_of(finding.hosts, is_it)) continue;
    std::string_view what = "a slow node";
    if (finding.kind == "slow_group") what = "a node of a slow group";
    if (finding.kind == "slow_link") what = "one end of a slow link";
    if (finding.kind == "corrupt_data") what = "a node whose messages arrive changed";
    return fmt::format("It sits on `{}`, which the fabric test finds to be {}.", host, what);
  }
  return fmt::format("The fabric test finds nothing wrong with its host, `{}`.", host);
}

}  // namespace

std::string bandwidth_text(double mebibytes_per_second) {
  if (std::isnan(mebibytes_per_second)) return "an unknown speed";
  if (mebibytes_per_second >= 100) return count_text(std::llround(mebibytes_per_second)) + " MiB/s";
  return fmt::format("{:.3g} MiB/s", mebibytes_per_second);
}

Verdict judge_fabric(const FabricSummary& fabric) { return FabricJudge(fabric).run(); }

void join_fabric_verdict(Verdict& of_trace, const FabricSummary& fabric) {
  Verdict own = judge_fabric(fabric);
  for (Finding& finding : of_trace.findings) {
    if (finding.kind != "slow_rank") continue;
    finding.sentences.push_back(finding.hosts.empty()
                                    ? "The trace does not name its host, so the fabric test cannot be matched with it."
                                    : fabric_sentence(finding.hosts.front(), own, *fabric.hosts));
  }
  for (Finding& finding : own.findings) {
    finding.ranks.clear();  // they are the test's, not the trace's
    finding.command = "report";
    finding.arguments.clear();
    of_trace.findings.push_back(std::move(finding));
  }
  std::ranges::move(own.notes, std::back_inserter(of_trace.notes));
}

}  // namespace ranksight
