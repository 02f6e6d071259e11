/* On two ranks: calls of one routine from several lines, with known sizes. Rank 1 is late for the first message. */
#include <mpi.h>
#include <unistd.h>

static char out[4096], in[4096];

int main(int argc, char** argv) {
  int rank;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) usleep(300000);
  if (rank == 1) MPI_Send(out, 100, MPI_CHAR, 0, 0, MPI_COMM_WORLD);                    /* late send */
  if (rank == 0) MPI_Recv(in, 4096, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* long receive */
  for (int step = 0; step < 3; ++step) {
    MPI_Irecv(in, 4096, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 10, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD, &requests[1]); /* halo send */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);                           /* halo wait */
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);             /* small sum */
  }
  MPI_Allreduce(out, in, 1000, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* large sum */
  MPI_Ibcast(out, 64, MPI_CHAR, 1, MPI_COMM_WORLD, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
