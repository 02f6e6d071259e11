#include <fmt/format.h>
#include "base/units.hpp"
#include "views/words/findings.hpp"

namespace ranksight {

void put_in_words(const TinyMessages& facts, const Judged& /*judged*/, Wording& wording) {
  wording.sentences = {
      fmt::format("Many tiny messages: `{}` makes {} of {} on average.", facts.place.empty() ? "one site" : facts.place,
                  counted(facts.bytes.count, name_of(facts.operation)),
                  size_text(rounded_mean(facts.bytes.total, facts.bytes.count))),
      "Each pays the network's latency, so fewer and larger ones would be quicker."};
  wording.evidence = {fmt::format("{} a second on each rank", count_text(static_cast<Int128>(facts.a_second)))};
  wording.command = "sites";
  wording.arguments = {"--by", "peer"};
}

void put_in_words(const TrafficHub& facts, const Judged& /*judged*/, Wording& wording) {
  wording.sentences = {fmt::format("The traffic goes to one rank: rank {} receives {:.0f}% of all bytes.",
                                   wording.focus.ranks.front(), 100 * facts.share_of_bytes),
                       "That can become a bottleneck as the job grows."};
  wording.evidence = {fmt::format("{} from {}", size_text(facts.bytes), counted(facts.senders, "rank"))};
  wording.command = "matrix";
}

}  // namespace ranksight
