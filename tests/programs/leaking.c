/* Uses MPI as ranksight-mpi and ranksight-fabric do. With an argument, it also loses a block of that many bytes. */
#include <mpi.h>
#include <stdlib.h>

static void* volatile block;

static void lose_a_block(size_t bytes) {
  block = malloc(bytes);
  block = NULL;
}

int main(int argc, char** argv) {
  int provided, rank, size, received, has_arrived = 0;
  MPI_Comm own;
  MPI_Request requests[2];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  MPI_Comm_rank(own, &rank);
  MPI_Comm_size(own, &size);
  if (argc > 1) lose_a_block((size_t)atoi(argv[1]));
  MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, own, &requests[0]);
  while (!has_arrived) MPI_Iprobe(MPI_ANY_SOURCE, 0, own, &has_arrived, MPI_STATUS_IGNORE);
  MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, own, MPI_STATUS_IGNORE);
  MPI_Ibarrier(own, &requests[1]);
  for (int at = 0; at < 2; ++at) MPI_Wait(&requests[at], MPI_STATUS_IGNORE);
  MPI_Comm_free(&own);
  MPI_Finalize();
  return 0;
}
