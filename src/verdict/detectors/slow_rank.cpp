#include "verdict/detectors/slow_rank.hpp"
#include <algorithm>
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

double least_cost_for(const Suspect& suspect) {
  const Excess& main = suspect.excesses.front();
  if (main.occasion == Occasion::spikes && bins_struck({&suspect, 1}) == 1) return threshold::least_one_off_cost;
  if (main.occasion == Occasion::spikes || main.by_bin.size() < threshold::least_steps)
    return threshold::least_lone_cost;
  return main.significance >= threshold::certain_errors ? threshold::least_certain_cost : threshold::least_steady_cost;
}

// Of the first `count`. Two slow ranks hide each other, so each is judged in a run in which the others are mended.
void accuse(const Lineup& suspects, std::size_t count, const Loop& loop, const Evidence& evidence,
            std::vector<Found<SlowRank>>& found) {
  Lineup accused;
  std::vector<Rank> ranks;
  for (const Suspect* suspect : std::span(suspects).first(count)) {
    Charge charge{.guilty = {suspect}, .least_cost = least_cost_for(*suspect), .mended = suspects, .has_pattern = true};
    std::erase(charge.mended, suspect);
    if (!press(charge, loop, evidence, found)) continue;
    accused.push_back(suspect);
    ranks.push_back(evidence.judged.ranks[suspect->rank()].rank);
  }
  if (accused.empty()) return;
  std::ranges::sort(ranks);
  const Time saving = cost_of(accused, {}, loop, evidence.judged).saving;
  for (Found<SlowRank>& one : std::span(found).last(accused.size())) {
    one.saving = saving;
    one.facts.saved_with = ranks;
  }
}

}  // namespace

std::vector<Found<SlowRank>> SlowRank::find(const Evidence& evidence) {
  std::vector<Found<SlowRank>> found;
  for (const Loop& loop : evidence.loops) {
    const Suspects& suspects = loop.suspects;
    accuse(suspects.notably_steady(), suspects.steady_standing_out(), loop, evidence, found);
    const Lineup spiking = notable(suspects.spiking, threshold::notable_spike_share);
    if (!spiking.empty() && !suspects.spikes_are_widespread(evidence.judged) &&
        spiking.front()->excesses.front().significance >= threshold::certain_errors)
      accuse(spiking, spiking.size(), loop, evidence, found);
  }
  return found;
}

}  // namespace ranksight
