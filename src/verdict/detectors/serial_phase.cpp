#include "verdict/detectors/serial_phase.hpp"
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<SerialPhase>> SerialPhase::find(const Evidence& evidence) {
  std::vector<Found<SerialPhase>> found;
  for (const Loop& loop : evidence.loops) {
    for (const Suspect& job : loop.suspects.jobs) {
      if (press({{&job}, threshold::least_serial_cost}, loop, evidence, found)) break;
    }
  }
  // A rank's role is part of the design, and is listed after what is not.
  for (Found<SerialPhase>& one : found) one.lost.reset();
  return found;
}

}  // namespace ranksight
