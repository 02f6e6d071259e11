// The steps of clock repair, each for given corrections: one for each rank of the graph.
#pragma once

#include <vector>

#include "graph/graph.hpp"
#include "model/clock.hpp"

namespace ranksight {

using Corrections = std::vector<ClockCorrection>;

// A share of each lane's calls, by their order.
struct Epoch {
  double from = 0;
  double until = 1;
};

struct OffsetFit {
  std::vector<Time> offsets;    // to add to each rank's correction
  std::vector<double> scatter;  // how unsure each is
};

// Ranks leave a barrier or an all-reduce together, and the quickest messages each way between two ranks take equally
// long. Each rank is tied to the others by the best such evidence that it has.
OffsetFit fit_offsets(const Graph& graph, const Corrections& corrections, const Epoch& epoch = {});

// Packed pairs of ranks that leave the collectives the same time apart throughout.
std::vector<std::uint64_t> ranks_apart(const Graph& graph, const Corrections& corrections);

// The calls that end before something that they wait for has begun.
std::uint64_t count_impossible(const Graph& graph, const Corrections& corrections);

// Moves clocks forward until no call is impossible. False, with nothing changed, if offsets alone cannot do it.
bool settle(const Graph& graph, Corrections& corrections);

}  // namespace ranksight
