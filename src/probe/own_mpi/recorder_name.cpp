// Linked by a site's mpicc, it prints the file name under which the recorder for that MPI is looked for.
#include <mpi.h>

#include <cstdio>

#include "probe/mpi_identity.hpp"

int main() {
  const auto identity = ranksight::probe::MpiIdentity::of(reinterpret_cast<void*>(PMPI_Get_library_version));
  return std::puts(identity.own_recorder().c_str()) < 0 ? 1 : 0;
}
