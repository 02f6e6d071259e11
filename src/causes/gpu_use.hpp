#pragma once

#include <vector>

#include "causes/figures.hpp"
#include "causes/scope.hpp"

namespace ranksight {

std::vector<LaneId> gpu_lanes_of(const Scope& scope, std::uint32_t rank);

// Of the chosen ranks that run kernels. A GPU is idle between its first and last kernel.
std::vector<GpuUse> gpu_use_of(const Scope& scope);

}  // namespace ranksight
