// Linked by a site's mpicc, it prints the file name of the recorder for that MPI and the edition that it is given.
#include <mpi.h>

#include <cstdio>

#include "probe/mpi_identity.hpp"

int main(int count, char** words) {
  if (count != 2) return 2;
  const auto identity = ranksight::probe::MpiIdentity::of(reinterpret_cast<void*>(PMPI_Get_library_version));
  return std::puts(identity.own_recorder(words[1]).c_str()) < 0 ? 1 : 0;
}
