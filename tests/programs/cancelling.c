/* To be preloaded: whatever MPI_Wait ends is said to be cancelled. Few MPIs can really cancel a send. */
#include <mpi.h>

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  const int error = PMPI_Wait(request, status);
  if (status != MPI_STATUS_IGNORE) PMPI_Status_set_cancelled(status, 1);
  return error;
}
