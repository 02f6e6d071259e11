#pragma once

#include "gpu/host.hpp"

namespace ranksight {

// Gives every moment of `life` on one GPU of a rank its activity.
std::vector<GpuStretch> stretches_of(const RankWork& work, std::uint32_t gpu, const Window& life, const Host& host,
                                     std::span<const PathMeaning> paths);

}  // namespace ranksight
