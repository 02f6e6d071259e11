// Usage: call_loop TURNS
// Prints the nanoseconds that an MPI call takes, as one rank sends to itself.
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
  MPI_Finalize();
  return 0;
}
