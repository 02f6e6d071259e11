#pragma once

#include "graph/sync_collector.hpp"

namespace ranksight {

// Messages match in the order in which they were posted, by sender, receiver, communicator and tag. In a team, sends
// go to the owner of their receiver to be matched, and come back.
Graph match(std::vector<LaneSync> lanes, const Trace& trace, const Shares& ranks, const SyncRoom& room);

}  // namespace ranksight
