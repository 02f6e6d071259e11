#pragma once

#include <vector>

#include "probe/recorder/library.hpp"

namespace ranksight::probe {

// A rank's neighbours, in the order of a neighbourhood collective's blocks. Those past the edge of a grid are negative.
struct Topology {
  std::vector<int> sources{};
  std::vector<int> destinations{};

  // Of an intra-communicator that MPI has accepted. It is empty if that has no topology.
  static Topology of(MPI_Comm communicator);
};

}  // namespace ranksight::probe
