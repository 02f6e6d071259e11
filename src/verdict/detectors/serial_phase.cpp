#include "verdict/detectors/serial_phase.hpp"

#include <algorithm>

#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<SerialPhase>> SerialPhase::find(const Evidence& evidence) {
  std::vector<Found<SerialPhase>> found;
  for (const Loop& loop : evidence.loops) {
    for (const Suspect& job : loop.suspects.jobs) {
      // Ranks that do next to nothing all through the run are idle, and do not wait out a phase.
      const auto works = [&](std::uint32_t rank) {
        return rank != job.rank() &&
               loop.work.sum_of(rank, loop.work.total_column()) >= threshold::next_to_no_work * job.amount;
      };
      const bool is_one_off = bins_struck({&job, 1}) < threshold::least_steps;
      if (!is_one_off && std::ranges::none_of(evidence.judged.chosen, works)) continue;
      if (press({{&job}, threshold::least_serial_cost}, loop, evidence, found)) break;
    }
  }
  // Shared out, the work still takes its part of the time.
  for (Found<SerialPhase>& one : found)
    one.saving = one.saving.value_or(0) - one.saving.value_or(0) / std::ssize(evidence.judged.chosen);
  return found;
}

}  // namespace ranksight
