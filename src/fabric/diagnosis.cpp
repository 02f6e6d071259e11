#include "fabric/diagnosis.hpp"
#include <algorithm>
#include <cmath>
#include <map>
#include "base/text.hpp"
#include "fabric/extras.hpp"

namespace ranksight {
namespace {

class Diagnostician {
 public:
  explicit Diagnostician(const FabricSummary& fabric) : ranks_(*fabric.ranks), hosts_(*fabric.hosts) {
    for (const Endpoint& endpoint : ranks_.endpoints) ranks_of_[endpoint.host].push_back(endpoint.rank);
    for (const Endpoint& endpoint : hosts_.endpoints) diagnosis_.hosts.push_back(endpoint.host);
  }

  FabricDiagnosis run() {
    if (hosts_.size() >= least_hosts_to_compare) compare_hosts();
    std::ranges::stable_sort(weighed_, std::greater(), &Weighed::cost);
    if (std::optional<FabricFinding> corruption = find_corruption(ranks_)) report(std::move(*corruption));
    for (Weighed& one : weighed_) report(std::move(one.finding));
    if (std::optional<FabricFinding> latency = find_high_latency(ranks_)) report(std::move(*latency));
    return std::move(diagnosis_);
  }

 private:
  struct Weighed {
    FabricFinding finding;
    double cost;  // the bandwidth lost, in whole flows
  };

  const std::string& host(std::size_t index) const { return hosts_.endpoints[index].host; }

  void add(FabricFinding finding, std::size_t flows, float drop) {
    weighed_.push_back({std::move(finding), static_cast<double>(flows) * (1 - std::exp(-drop))});
  }

  void report(FabricFinding finding) {
    if (finding.ranks.empty()) {
      for (const std::string& name : finding.hosts) {
        if (const auto found = ranks_of_.find(name); found != ranks_of_.end())
          finding.ranks.insert(finding.ranks.end(), found->second.begin(), found->second.end());
      }
      std::ranges::sort(finding.ranks);
    }
    diagnosis_.findings.push_back(std::move(finding));
  }

  void compare_hosts() {
    LogSquare speeds = log_speeds(hosts_);
    levels_ = find_slow_hosts(speeds);
    SlowLinks links = find_slow_links(std::move(speeds), levels_);
    if (ranks_.size() > hosts_.size()) add_ranks();
    const Retests retests = weigh_retests(hosts_, levels_, links.links);
    for (const HostFault fault : {HostFault::node, HostFault::sender, HostFault::receiver}) add_singles(fault);
    for (const SlowHosts& slow : levels_.slow) {
      if (slow.fault == HostFault::group) add_group(slow);
    }
    for (const SlowLink& link : links.links) add_link(link, retests);
    diagnosis_.cleared_flows = retests.cleared;
    diagnosis_.congested_pairs = links.congested;
  }

  void add_singles(HostFault fault) {
    std::vector<SlowHosts> slow;
    std::ranges::copy_if(levels_.slow, std::back_inserter(slow), [&](const auto& one) { return one.fault == fault; });
    if (slow.empty()) return;
    std::ranges::stable_sort(slow, {}, &SlowHosts::level);
    const float drop = levels_.usual - slow.front().level;
    SlowNodes nodes{.fault = fault, .share_of_usual = std::exp(-drop), .usual = std::exp(levels_.usual)};
    std::vector<std::string> names;
    for (const SlowHosts& one : slow) {
      const std::size_t at = one.members.front();
      names.push_back(host(at));
      nodes.speeds.push_back({std::exp(levels_.out[at]), std::exp(levels_.in[at])});
    }
    add({std::move(nodes), std::move(names)}, slow.size() * hosts_.size() * (fault == HostFault::node ? 2 : 1), drop);
  }

  void add_group(const SlowHosts& group) {
    const float drop = levels_.usual - group.level;
    FabricFinding finding{SlowGroup{std::exp(-drop), std::exp(levels_.usual)}};
    for (const std::size_t member : group.members) finding.hosts.push_back(host(member));
    add(std::move(finding), 2 * group.members.size() * (hosts_.size() - group.members.size()), drop);
  }

  void add_link(const SlowLink& link, const Retests& retests) {
    const auto speed = [&](std::size_t from, std::size_t to) {
      const PairBandwidth pair = pair_bandwidth(hosts_, from, to);
      return std::fmin(pair.send, pair.recv);
    };
    SlowPair pair{link.both_ways, std::exp(-link.drop), speed(link.from, link.to), speed(link.to, link.from), {},
                  retests.control};
    if (const auto found = retests.slow_alone.find(std::minmax(link.from, link.to)); found != retests.slow_alone.end())
      pair.alone = found->second;
    add({pair, {host(link.from), host(link.to)}}, link.both_ways ? 2 : 1, link.drop);
  }

  // A host with a slow rank is accused for that rank, unless all its ranks are slow, or it belongs to a group.
  void add_ranks() {
    std::map<std::string, std::vector<SlowEndpoint>> by_name;
    for (const SlowEndpoint& slow : find_slow_ranks(ranks_))
      by_name[ranks_.endpoints[slow.endpoint].host].push_back(slow);
    for (const SlowHosts& slow : levels_.slow) {
      for (const std::size_t member : slow.members) by_name.erase(host(member));
    }
    for (const auto& [name, slow] : by_name) {
      if (slow.size() == ranks_of_[name].size()) continue;
      const SlowEndpoint& worst = *std::ranges::min_element(slow, {}, &SlowEndpoint::level);
      const float drop = worst.usual - worst.level;
      FabricFinding finding{SlowAdapter{std::exp(-drop), std::exp(worst.usual)}, {name}};
      for (const SlowEndpoint& one : slow) finding.ranks.push_back(ranks_.endpoints[one.endpoint].rank);
      add(std::move(finding), hosts_.size(), drop);
    }
  }

  const FabricTest& ranks_;
  const FabricTest& hosts_;
  std::map<std::string, std::vector<Rank>> ranks_of_;
  HostLevels levels_{};
  std::vector<Weighed> weighed_;
  FabricDiagnosis diagnosis_;
};

bool is_among(const std::string& host, const std::vector<std::string>& hosts) {
  const std::string wanted = lower_case(host) + ".";
  return std::ranges::any_of(hosts, [&](const std::string& one) {
    const std::string other = lower_case(one) + ".";
    return wanted.starts_with(other) || other.starts_with(wanted);
  });
}

}  // namespace

bool FabricDiagnosis::has_tested(const std::string& host) const { return is_among(host, hosts); }

const FabricFinding* FabricDiagnosis::first_finding_on(const std::string& host) const {
  const auto found =
      std::ranges::find_if(findings, [&](const FabricFinding& one) { return is_among(host, one.hosts); });
  return found == findings.end() ? nullptr : &*found;
}

FabricDiagnosis diagnose(const FabricSummary& fabric) { return Diagnostician(fabric).run(); }

}  // namespace ranksight
