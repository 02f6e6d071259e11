#pragma once

#include "causes/wait_states.hpp"
#include "gpu/frames.hpp"
#include "gpu/rank_work.hpp"

namespace ranksight {

// Calls visit(row) for each of a lane's rows of one kind.
template <class Row, class Visit>
void for_each_row(const StoredLane& lane, Visit visit) {
  std::vector<Row> rows;
  for (const RowBlock& block : lane.row_blocks<Row>({})) {
    lane.read(block, rows);
    std::ranges::for_each(rows, std::ref(visit));
  }
}

// On the lane's own clock.
std::vector<Step> all_steps(const StoredLane& lane);

// The devices, operations and peer calls of an own rank. No operation has its launch yet.
RankWork read_streams(const Scope& scope, const WaitStates& waits, std::span<const PathMeaning> paths,
                      std::uint32_t rank);

}  // namespace ranksight
