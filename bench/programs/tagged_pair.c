// Usage: tagged_pair STEPS, on two ranks
// Two long lanes, whose messages take turns among several tags.
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank;
  int out = 0;
  int in;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int steps = atoi(argv[1]);
  for (int step = 0; step < steps; ++step) {
    const int tag = step % 7;
    MPI_Sendrecv(&out, 1, MPI_INT, 1 - rank, tag, &in, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (step % 3 == 0) MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
