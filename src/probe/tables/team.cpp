#include "probe/tables/team.hpp"

#include "probe/journal/launch.hpp"

namespace ranksight::probe {

int Team::world_rank() const { return static_cast<int>(Launch::of_this_process().rank); }

Summary Team::merged_summary() {
  ProcessTimers& process = ProcessTimers::get();
  Summary summary = Summary::of(process.save_sums(), world_rank());
  agree_on_run(process.journal());
  for (int distance = 1; distance < size(); distance *= 2) {
    if (rank() % (2 * distance) != 0) {
      send(rank() - distance, summary.packed());
      break;
    }
    if (rank() + distance < size()) summary.merge(Summary::unpacked(receive(rank() + distance)));
  }
  return summary;
}

}  // namespace ranksight::probe
