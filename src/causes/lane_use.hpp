// Where some lanes of each rank spend their time, and what follows from that alone.
#pragma once

#include <optional>
#include <vector>

#include <tuple>
#include "causes/figures.hpp"
#include "causes/scope.hpp"

namespace ranksight {

struct FunctionUse {
  FunctionId function = FunctionId::idle;
  std::uint64_t calls = 0;
  Time inclusive = 0;
  Time work = 0;  // exclusive, and outside cooperation
};

struct LaneUse {
  std::vector<FunctionUse> functions;  // by id
  Time useful = 0;                     // outside cooperation, overhead and idleness
  Time gaps = 0;
  Time cooperating = 0;

  static auto members(auto& self) { return std::tie(self.functions, self.useful, self.gaps, self.cooperating); }
};

// Of the lanes that `lanes_of` gives for each chosen rank, summed; by rank.
std::vector<LaneUse> use_of_lanes(const Scope& scope,
                                  const std::function<std::vector<LaneId>(std::uint32_t)>& lanes_of);

// Where a trace records no work at all, the gaps between its calls count as useful. Empty if there is no time.
std::optional<Efficiency> efficiency_of(const Scope& scope, const std::vector<LaneUse>& main_threads);

}  // namespace ranksight
