#pragma once

#include "read/nsight/communicators.hpp"
#include "read/nsight/mpi_log.hpp"

namespace ranksight::nsight {

// Turns one file's rows into calls, messages and collectives. Its processes have their ranks, and the log is sealed.
void write_mpi_calls(const MpiShare& share, MpiLog& log, const Communicators& communicators, gpu_job::Feed& feed,
                     Diagnostics& diagnostics);

}  // namespace ranksight::nsight
