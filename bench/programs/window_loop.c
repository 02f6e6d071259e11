// Usage: mpiexec -n 2 window_loop SIZE TIMES WINDOW
// The plainest exchange of windows of messages, for ranksight-fabric to be held to.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int size = atoi(argv[1]);
  const int times = atoi(argv[2]);
  const int window = atoi(argv[3]);
  const size_t bytes = (size_t)size * (size_t)window;
  char* const buffers = memset(malloc(2 * bytes), 1, 2 * bytes);
  MPI_Request* const requests = malloc(2 * (size_t)window * sizeof(MPI_Request));
  MPI_Status* const statuses = malloc(2 * (size_t)window * sizeof(MPI_Status));
  double start = 0;
  for (int round = -1; round < times; ++round) {
    if (round == 0) start = MPI_Wtime();
    for (int at = 0; at < window; ++at)
      MPI_Irecv(buffers + (size_t)at * size, size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &requests[at]);
    for (int at = 0; at < window; ++at)
      MPI_Isend(buffers + bytes + (size_t)at * size, size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD,
                &requests[window + at]);
    MPI_Waitall(2 * window, requests, statuses);
  }
  if (rank == 0) printf("Send avg\t%f\n", (double)bytes * times / (1 << 20) / (MPI_Wtime() - start));
  MPI_Finalize();
  return 0;
}
