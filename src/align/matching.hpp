#pragma once

#include "align/sync_collector.hpp"

namespace ranksight {

// Messages match in the order in which they were posted, by sender, receiver, communicator and tag. The nth collective
// of each rank on a communicator, or else of one name, is one meeting.
SyncGraph match(std::vector<LaneSync> lanes, const Trace& trace, const std::shared_ptr<SpillArena>& arena);

}  // namespace ranksight
