/* Each rank passes its values to the next. That works while MPI can buffer them, and hangs once they are too many. */
#include <mpi.h>

enum { MOST = 1 << 20 };

static double own[MOST], received[MOST];

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int count = 1; count <= MOST; count *= 2) {
    MPI_Send(own, count, MPI_DOUBLE, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Recv(received, count, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
