#pragma once

#include <optional>

namespace ranksight::probe {

// Collective over a communicator as Fortran numbers it, or else over the world.
void write_report(std::optional<int> communicator);

}  // namespace ranksight::probe
