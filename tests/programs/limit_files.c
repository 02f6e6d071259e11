/* Linked into a program, it keeps files from growing past 12 KiB from the first MPI_Comm_size on. */
#include <mpi.h>
#include <sys/resource.h>

int MPI_Comm_size(MPI_Comm comm, int* size) {
  const struct rlimit limit = {12288, 12288};
  setrlimit(RLIMIT_FSIZE, &limit);
  return PMPI_Comm_size(comm, size);
}
