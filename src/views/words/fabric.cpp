#include "views/words/fabric.hpp"
#include <fmt/format.h>
#include <algorithm>
#include "base/host_list.hpp"
#include "base/units.hpp"
#include "model/selection.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_fabric_lines = 8;

std::string part_of_usual(double part, double usual) {
  return fmt::format("{:.0f}% of the usual {}", 100 * part, bandwidth_text(usual));
}

void word_fault(const CorruptData& facts, Wording& wording) {
  wording.kind = "corrupt_data";
  wording.sentences = {fmt::format("Messages arrived changed, on {}.", counted(facts.flows.size(), "flow"))};
  for (const FabricExtra& flow : facts.flows) {
    wording.evidence.push_back(fmt::format("{:.0f} of {:.0f} checked from `{}` (rank {}) to `{}` (rank {}).",
                                           flow.first, flow.second, flow.from.host, flow.from.rank, flow.to.host,
                                           flow.to.rank));
  }
}

void word_fault(const SlowNodes& facts, Wording& wording) {
  const std::vector<std::string>& hosts = wording.focus.hosts;
  const bool is_one = hosts.size() == 1;
  std::string_view what = is_one ? "is slow both ways" : "are slow both ways";
  if (facts.fault == HostFault::sender) what = is_one ? "sends slowly" : "send slowly";
  if (facts.fault == HostFault::receiver) what = is_one ? "receives slowly" : "receive slowly";
  const std::string gets = part_of_usual(facts.share_of_usual, facts.usual);
  wording.kind = facts.fault == HostFault::sender ? "slow_sender" : "slow_node";
  wording.sentences = {
      is_one ? fmt::format("Node `{}` {}: it gets {}.", hosts[0], what, gets)
             : fmt::format("{} {}: the worst, `{}`, gets {}.", counted(hosts.size(), "node"), what, hosts[0], gets)};
  for (std::size_t at = 0; at < hosts.size(); ++at) {
    wording.evidence.push_back(fmt::format("`{}` sends at {} and receives at {}, as the median over the other hosts.",
                                           hosts[at], bandwidth_text(facts.speeds[at].out),
                                           bandwidth_text(facts.speeds[at].in)));
  }
}

void word_fault(const SlowGroup& facts, Wording& wording) {
  wording.kind = "slow_group";
  wording.sentences = {
      fmt::format("A group of {} is slow to and from the rest: it gets {}.",
                  counted(wording.focus.hosts.size(), "node"), part_of_usual(facts.share_of_usual, facts.usual)),
      "Among themselves they run at full speed, so suspect the switch or uplinks that they share."};
}

void word_fault(const SlowPair& facts, Wording& wording) {
  const std::vector<std::string>& hosts = wording.focus.hosts;
  const std::string ends = facts.both_ways ? fmt::format("between `{}` and `{}`", hosts[0], hosts[1])
                                           : fmt::format("from `{}` to `{}`", hosts[0], hosts[1]);
  wording.kind = "slow_link";
  wording.sentences = {fmt::format("The link {} is slow: it gets {:.0f}% of the bandwidth of comparable pairs.", ends,
                                   100 * facts.share_of_usual)};
  wording.evidence = {fmt::format("{} there and {} back; both hosts are normal with the others.",
                                  bandwidth_text(facts.there), bandwidth_text(facts.back))};
  if (facts.alone) {
    wording.evidence.push_back(fmt::format("Retested alone it gets {}, and typical pairs {}: this is not congestion.",
                                           bandwidth_text(*facts.alone), bandwidth_text(facts.typical_alone)));
  }
  wording.shown_ranks = rank_list_text(wording.focus.ranks);
}

void word_fault(const SlowAdapter& facts, Wording& wording) {
  wording.kind = "slow_node";
  wording.sentences = {
      fmt::format("Node `{}` is slow for only some of its ranks ({}): they get {}.", wording.focus.hosts[0],
                  rank_list_text(wording.focus.ranks), part_of_usual(facts.share_of_usual, facts.usual)),
      "Suspect the adapter that they use, or their binding to it."};
}

void word_fault(const HighLatency& facts, Wording& wording) {
  wording.kind = "high_latency";
  wording.accuses = false;
  wording.sentences = {fmt::format("Latency is over twice the usual {:.2f} us on {}.", facts.usual,
                                   counted(facts.worst.size(), "node"))};
  for (const FabricExtra& one : facts.worst) {
    wording.evidence.push_back(fmt::format("`{}` (rank {}) takes {:.2f} us, as the median over its peers.",
                                           one.from.host, one.from.rank, one.first));
  }
}

}  // namespace

Wording wording_of(const FabricFinding& finding) {
  Wording wording{.focus = {finding.ranks, finding.hosts}, .accuses = true, .command = "matrix"};
  std::visit([&](const auto& facts) { word_fault(facts, wording); }, finding.facts);
  wording.evidence.resize(std::min(wording.evidence.size(), most_fabric_lines));
  if (finding.hosts.size() > 1) wording.sentences.push_back("Host list: " + host_list(finding.hosts));
  return wording;
}

std::vector<std::string> notes_on(const FabricDiagnosis& diagnosis) {
  std::vector<std::string> notes;
  if (diagnosis.hosts.size() < least_hosts_to_compare) {
    notes.push_back(fmt::format("The test covers {}. At least three are needed to tell which is slow.",
                                counted(diagnosis.hosts.size(), "host")));
  }
  if (diagnosis.cleared_flows > 0) {
    notes.push_back(fmt::format("{} slow under load ran at full speed alone: that is congestion, not a fault.",
                                counted(diagnosis.cleared_flows, "flow")));
  }
  if (diagnosis.congested_pairs > 0) {
    notes.push_back(
        fmt::format("{} slower than the pairs around them may only have been congested. ranksight-fabric can tell, "
                    "since it tests such pairs again alone.",
                    counted(diagnosis.congested_pairs, "pair")));
  }
  return notes;
}

std::string fabric_sentence(const std::vector<std::string>& hosts, const FabricDiagnosis& diagnosis) {
  if (hosts.empty()) return "The trace does not name its host, so the fabric test cannot be matched with it.";
  const std::string& host = hosts.front();
  if (!diagnosis.has_tested(host)) return fmt::format("Its host, `{}`, was not in the fabric test.", host);
  const FabricFinding* const finding = diagnosis.first_finding_on(host);
  if (!finding) return fmt::format("The fabric test finds nothing wrong with its host, `{}`.", host);
  std::string_view what = "a slow node";
  if (std::holds_alternative<SlowGroup>(finding->facts)) what = "a node of a slow group";
  if (std::holds_alternative<SlowPair>(finding->facts)) what = "one end of a slow link";
  if (std::holds_alternative<CorruptData>(finding->facts)) what = "a node whose messages arrive changed";
  return fmt::format("It sits on `{}`, which the fabric test finds to be {}.", host, what);
}

}  // namespace ranksight
