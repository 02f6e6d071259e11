// An index keeps times as they were recorded, and beside them the repair of their clocks.
#pragma once

#include "graph/clock_repair.hpp"
#include "store/index.hpp"

namespace ranksight {

// Of the whole run, shared out among the team.
Graph graph_of(const Index& index, const Workspace& workspace, Progress& progress);

void write_clock_repair(const ClockRepair& repair, ContainerWriter& writer);
ClockRepair read_clock_repair(const Index& index);

}  // namespace ranksight
