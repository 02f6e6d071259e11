// The timers with the MPI of this build.
#include <ranksight/mpi.h>

#include "probe/together/mpi_team.hpp"

namespace ranksight::probe {

std::unique_ptr<Team> Team::of(std::optional<int> communicator) { return own_timers.team_of(communicator); }

}  // namespace ranksight::probe

void ranksight_report_comm(MPI_Comm comm) { ranksight::probe::own_timers.report_on(ranksight::probe::to_word(comm)); }
