// The timers' use of MPI. Its source is compiled once for each MPI that a library works with, and RANKSIGHT_TIMERS then
// names one of these objects.
#pragma once

#include "probe/tables/team.hpp"
#include "probe/word.hpp"

namespace ranksight::probe {

struct MpiTimers {
  std::unique_ptr<Team> (*team_of)(std::optional<int> communicator);
  void (*report_on)(Word communicator);
};

extern const MpiTimers own_timers;
extern const MpiTimers mpich_timers;
extern const MpiTimers openmpi_timers;

}  // namespace ranksight::probe
