#include "verdict/detectors/wandering_delay.hpp"
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// Whether a rank that is struck in one step mostly is in the next too.
bool lingers(std::span<const Suspect> suspects) {
  std::size_t strikes = 0;
  std::size_t lasting = 0;
  for (const Suspect& suspect : suspects) {
    const std::vector<float>& bins = suspect.excesses.front().by_bin;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (bins[bin] == 0) continue;
      ++strikes;
      lasting += (bin > 0 && bins[bin - 1] != 0) || (bin + 1 < bins.size() && bins[bin + 1] != 0) ? 1U : 0U;
    }
  }
  return share(lasting, strikes) > threshold::least_lasting_strikes;
}

}  // namespace

std::vector<Found<WanderingDelay>> WanderingDelay::find(const Evidence& evidence) {
  std::vector<Found<WanderingDelay>> found;
  for (const Loop& loop : evidence.loops) {
    const Suspects& suspects = loop.suspects;
    if (!suspects.spikes_are_widespread(evidence.judged) || bins_struck(suspects.spiking) < 2 ||
        lingers(suspects.spiking))
      continue;
    const double least_cost = evidence.least_share(threshold::least_wandering_cost);
    if (!press({.guilty = notable(suspects.spiking, 0), .least_cost = least_cost, .wanders = true}, loop, evidence,
               found))
      continue;
    for (const Suspect& suspect : suspects.spiking) {
      found.back().facts.delays += bins_struck({&suspect, 1});
      found.back().facts.time += suspect.amount;
    }
  }
  return found;
}

}  // namespace ranksight
