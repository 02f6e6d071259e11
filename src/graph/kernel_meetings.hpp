#pragma once

#include "graph/sync_collector.hpp"

namespace ranksight {

// Gives the collectives on GPUs meetings after the graph's others. Until now, each holds its communicator there.
void number_kernel_meetings(Graph& graph, std::span<const LaneSync> lanes, const LaneTable& table);

}  // namespace ranksight
