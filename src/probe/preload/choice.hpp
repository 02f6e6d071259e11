#pragma once

#include "probe/preload/invocation.hpp"

namespace ranksight::probe {

// The recorder for the MPI that has this PMPI_Init. Only the first MPI of a process is recorded. If there is no
// recorder for it, the user is told.
Record recorder_for(const void* profiled_init);

void tell_of_no_recorder(const std::string& which_mpi);

}  // namespace ranksight::probe
