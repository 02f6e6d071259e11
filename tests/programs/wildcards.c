/* On three ranks. Rank 0 frees two receives with wildcards, which take rank 2's first message and then rank 1's. Each
   later message has a size of its own. Rank 1 also cancels a send. */
#include <mpi.h>
#include <unistd.h>

static void cancel_a_send(void) {
  MPI_Request request;
  MPI_Comm unread;
  int rank;
  MPI_Comm_dup(MPI_COMM_WORLD, &unread);
  MPI_Comm_rank(unread, &rank);
  if (rank != 1) return;
  MPI_Isend(&rank, 1, MPI_INT, 2, 0, unread, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  static char cargo[3][64];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cancel_a_send();
  for (int sender = 2; sender > 0; --sender) {
    MPI_Request request;
    if (rank == 0) MPI_Irecv(cargo[sender], 64, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    if (rank == 0) MPI_Request_free(&request);
    if (rank == sender) MPI_Ssend(cargo[0], 1, MPI_CHAR, 0, 7, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int size = 10 * sender; size < 10 * sender + 3; ++size) {
      if (rank == sender) usleep(10000);
      if (rank == sender) MPI_Send(cargo[0], size, MPI_CHAR, 0, 7, MPI_COMM_WORLD);
      if (rank == 0) MPI_Recv(cargo[0], 64, MPI_CHAR, sender, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
