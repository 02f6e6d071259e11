#include "verdict/detectors/serialisation.hpp"

#include <algorithm>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// The longest run of different ranks in the middle of the path.
std::vector<Rank> chain_in(std::span<const PathStretch> path) {
  constexpr std::size_t most_looked_at = 4096;
  std::vector<Rank> longest;
  std::vector<Rank> chain;
  for (const PathStretch& stretch :
       path.subspan((path.size() - std::min(path.size(), most_looked_at)) / 2, std::min(path.size(), most_looked_at))) {
    if (std::ranges::count(chain, stretch.rank) > 0) chain.clear();
    chain.push_back(stretch.rank);
    if (chain.size() > longest.size()) longest = chain;
  }
  return longest;
}

}  // namespace

std::vector<Found<Serialisation>> Serialisation::find(const Evidence& evidence) {
  const Ledger& ledger = evidence.ledger;
  if (!evidence.critical_path || ledger.share_of(Cause::serialisation) < threshold::least_when_ailing) return {};
  const Int128 lost = ledger[Cause::serialisation];
  Found<Serialisation> found{
      {chain_in(evidence.critical_path->stretches), evidence.critical_path->turns_wait_in,
       share(ledger[Cause::useful], ledger[Cause::useful] + lost) * static_cast<double>(evidence.judged.chosen.size())},
      {},
      lost,
      ledger.span_of(lost),
      {{Cause::serialisation}, evidence.least_share(threshold::least_vague_loss)}};
  std::optional<CallPlace>& call = found.facts.formed_by;
  if (!call && !evidence.waits.empty()) call = evidence.waits.front().name;
  if (call) found.focus = {.function = call->function, .place = call->place};
  std::ranges::sort(found.focus.ranks = found.facts.chain);
  return {std::move(found)};
}

}  // namespace ranksight
