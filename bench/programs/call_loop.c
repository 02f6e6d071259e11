// Usage: call_loop TURNS [POLLS]
// Prints the nanoseconds that an MPI call takes, as one rank sends to itself, and then those of a poll that finds
// nothing, if POLLS is given.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int turns = atoi(argv[1]);
  double out = 1;
  double in = 0;
  const double start = MPI_Wtime();
  for (int turn = 0; turn < turns; ++turn) {
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  printf("call_ns %f\n", (MPI_Wtime() - start) * 1e9 / turns / 4);
  if (argc > 2) {
    const int polls = atoi(argv[2]);
    const double first = MPI_Wtime();
    for (int poll = 0, found = 0; poll < polls; ++poll) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    printf("poll_ns %f\n", (MPI_Wtime() - first) * 1e9 / polls);
  }
  MPI_Finalize();
  return 0;
}
