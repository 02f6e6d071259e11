#pragma once

#include "graph/graph.hpp"

namespace ranksight {

// The nth collective of each rank on a communicator, or else of one name, is one meeting. Until now, each collective's
// `meeting` holds its communicator.
void number_meetings(Graph& graph);

}  // namespace ranksight
