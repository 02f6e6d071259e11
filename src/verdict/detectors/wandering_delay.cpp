#include "verdict/detectors/wandering_delay.hpp"
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<WanderingDelay>> WanderingDelay::find(const Evidence& evidence) {
  std::vector<Found<WanderingDelay>> found;
  for (const Loop& loop : evidence.loops) {
    const Suspects& suspects = loop.suspects;
    if (!suspects.spikes_are_widespread(evidence.judged) || bins_struck(suspects.spiking) < 2) continue;
    press({.guilty = notable(suspects.spiking, 0), .least_cost = threshold::least_wandering_cost, .wanders = true},
          loop, evidence, found);
  }
  return found;
}

}  // namespace ranksight
