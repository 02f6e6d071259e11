// The timers of the portable package, with an MPI of either family.
#include <ranksight/ranksight.h>

#include "probe/interface/report.hpp"
#include "probe/journal/launch.hpp"
#include "probe/mpi_identity.hpp"
#include "probe/together/mpi_team.hpp"

// Naming it makes the linker keep a program's MPI.
extern "C" int PMPI_Get_library_version(char*, int*);  // NOLINT(readability-identifier-naming): MPI's name

namespace ranksight::probe {
namespace {

constexpr MpiTimers without_mpi{[](std::optional<int> /*communicator*/) { return std::make_unique<Team>(); },
                                [](Word /*communicator*/) { write_report(std::nullopt); }};

const MpiTimers& choose_timers() {
  const MpiIdentity identity = MpiIdentity::of(reinterpret_cast<void*>(PMPI_Get_library_version));
  if (identity.family() == "mpich") return mpich_timers;
  if (identity.family() == "openmpi") return openmpi_timers;
  if (Launch::of_this_process().rank == 0) {
    tell_user("each rank writes its own tables, since these timers do not know the MPI " + identity.version +
              ". `ranksight profile` joins them.");
  }
  return without_mpi;
}

const MpiTimers& chosen_timers() {
  static const MpiTimers& chosen = choose_timers();
  return chosen;
}

}  // namespace

std::unique_ptr<Team> Team::of(std::optional<int> communicator) { return chosen_timers().team_of(communicator); }

extern "C" RANKSIGHT_API void ranksight_report_comm(Word communicator) { chosen_timers().report_on(communicator); }

}  // namespace ranksight::probe
