#include "verdict/detectors/imbalance.hpp"
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<Imbalance>> Imbalance::find(const Evidence& evidence) {
  std::vector<Found<Imbalance>> found;
  for (const Loop& loop : evidence.loops) {
    const Suspects& suspects = loop.suspects;
    const Lineup steady = suspects.notably_steady();
    const auto rest = steady.begin() + static_cast<std::ptrdiff_t>(suspects.steady_standing_out());
    press({{rest, steady.end()}, threshold::least_lone_cost, {steady.begin(), rest}}, loop, evidence, found);
    if (suspects.spikes_are_widespread(evidence.judged) && bins_struck(suspects.spiking) == 1)
      press({notable(suspects.spiking, 0), threshold::least_one_off_cost}, loop, evidence, found);
  }
  return found;
}

}  // namespace ranksight
