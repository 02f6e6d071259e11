#pragma once

#include "graph/sync_collector.hpp"

namespace ranksight {

// The nth collective of each rank's threads on a communicator, or else of one name, is one meeting. Until now, each
// collective's `meeting` holds its communicator. A non-blocking one may not advance until all ranks wait for it, so the
// calls that end it are a second, loose meeting.
void number_meetings(Graph& graph, std::span<const LaneSync> lanes, const LaneTable& table);

}  // namespace ranksight
