#include "verdict/detectors/start_up.hpp"
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<StartUp>> StartUp::find(const Evidence& evidence) {
  std::vector<Found<StartUp>> found;
  for (const Loop& loop : evidence.loops) {
    press({notable(loop.suspects.starting, threshold::notable_start_up_share), threshold::least_start_up_cost}, loop,
          evidence, found);
  }
  return found;
}

}  // namespace ranksight
