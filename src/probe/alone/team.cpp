// The timers without MPI.
#include "probe/tables/team.hpp"

namespace ranksight::probe {

std::unique_ptr<Team> Team::of(std::optional<int> /*communicator*/) { return std::make_unique<Team>(); }

}  // namespace ranksight::probe
