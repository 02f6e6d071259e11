#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

void show_by_site(Wording& wording) {
  wording.command = "profile";
  wording.arguments = {"--by-site"};
}

std::string costly_call_text(const CallCost& cost) {
  return call_text(cost.call) + (cost.caller ? ", in " + quoted_name(*cost.caller) + "," : "");
}

std::string mean_size_text(const CallCost& cost) {
  return size_text(rounded_mean(cost.bytes, std::max<std::uint64_t>(cost.messages, 1)));
}

}  // namespace

void put_in_words(const TinyMessages& facts, const Judged& judged, Wording& wording) {
  const CallCost& cost = facts.cost;
  wording.advice = "Pack the values into one buffer and make one call for them all, or exchange them less often.";
  wording.evidence = {fmt::format("{} a second on each rank", count_text(static_cast<Int128>(cost.a_second)))};
  if (facts.untimed) {
    wording.sentences = {fmt::format("Many tiny messages: `{}` makes {} of {} on average.",
                                     cost.call.place.empty() ? "one site" : cost.call.place,
                                     counted(cost.messages, name_of(*facts.untimed)), mean_size_text(cost)),
                         "Each pays the network's latency, so fewer and larger ones would be quicker."};
    wording.command = "sites";
    wording.arguments = {"--by", "peer"};
    return;
  }
  wording.sentences = {
      fmt::format("Many tiny messages: {} is called {} times{}.", costly_call_text(cost), count_text(cost.calls),
                  cost.bytes > 0 ? fmt::format(", with {} in a message", mean_size_text(cost)) : ""),
      fmt::format("Each such call pays the latency, and together they cost {}.", loss_text(wording.lost, judged)),
      prediction("If they were sent in batches", wording.saving, judged)};
  wording.evidence.push_back(calls_line(cost));
  show_by_site(wording);
}

void put_in_words(const BandwidthBound& facts, const Judged& judged, Wording& wording) {
  const CallCost& cost = facts.cost;
  wording.sentences = {fmt::format("The job waits for its data: {} moves {} at {}.", costly_call_text(cost),
                                   size_text(cost.bytes), rate_text(static_cast<double>(cost.bytes), cost.moving)),
                       fmt::format("Moving large messages costs {}, without counting any wait for a late rank.",
                                   loss_text(wording.lost, judged)),
                       prediction("With that transfer hidden", wording.saving, judged)};
  wording.evidence = {calls_line(cost),
                      fmt::format("{} in a message; the bytes and the rate count both ways", mean_size_text(cost))};
  wording.advice =
      "Send less, or start the transfer early with a non-blocking call and compute meanwhile. If that rate is far "
      "below the network's, check that MPI uses the fast one.";
  show_by_site(wording);
}

void put_in_words(const SlowNetwork& facts, const Judged& judged, Wording& wording) {
  using enum SlowNetwork::Fault;
  const std::vector<std::string>& hosts = wording.focus.hosts;
  std::string subject = fmt::format("The network of host {} is slow: its messages", hosts.front());
  if (facts.fault == sender) {
    wording.kind = "slow_sender";
    subject = fmt::format("Host {} is slow to send: its messages", hosts.front());
  } else if (facts.fault == link) {
    wording.kind = "slow_link";
    subject = fmt::format("The link between hosts {} and {} is slow: its messages", hosts.front(), hosts.back());
  }
  wording.sentences = {
      fmt::format("{} take {:.0f}x as long as those between other hosts.", subject, facts.slowdown),
      fmt::format("That costs {}, mostly through {}.", loss_text(wording.lost, judged), call_text(facts.call)),
      prediction("With it as fast as the rest", wording.saving, judged)};
  wording.evidence = {fmt::format("{} moved {} at {}, once both ends were ready", counted(facts.calls, "call"),
                                  size_text(static_cast<Int128>(facts.bytes)), rate_text(facts.bytes, facts.moving))};
  if (!facts.or_link.empty()) {
    wording.evidence.push_back(
        fmt::format("a slow link between {} and {} would look the same", facts.or_link.front(), facts.or_link.back()));
  }
  wording.advice = fmt::format(
      "Run the job without {}, and tell the cluster's administrators. `ranksight-fabric` on the same hosts confirms "
      "it.",
      hosts.back());
  wording.accuses = true;
  wording.command = "frame";
}

void put_in_words(const TrafficHub& facts, const Judged& /*judged*/, Wording& wording) {
  wording.sentences = {fmt::format("The traffic goes to one rank: rank {} receives {:.0f}% of all bytes.",
                                   wording.focus.ranks.front(), 100 * facts.share_of_bytes),
                       "That can become a bottleneck as the job grows."};
  wording.evidence = {fmt::format("{} from {}", size_text(facts.bytes), counted(facts.senders, "rank"))};
  wording.advice = "Use a collective such as `MPI_Reduce` or `MPI_Gather`, or let each rank keep its own part.";
  wording.command = "matrix";
}

}  // namespace ranksight
