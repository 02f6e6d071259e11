#pragma once

#include <mpi.h>

#include <mutex>

namespace ranksight {

// MPI is used by one thread at a time. None of the calls blocks.
inline std::mutex mpi_in_use;

template <class... Parameters, class... Arguments>
void call_mpi(int (*routine)(Parameters...), Arguments... arguments) {
  const std::scoped_lock lock(mpi_in_use);
  routine(arguments...);
}

inline bool is_complete(MPI_Request& request) {
  int complete = 0;
  call_mpi(MPI_Test, &request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

}  // namespace ranksight
