/* Usage: stuck CASE, on three ranks. It never ends by itself, except by MPI_Abort. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, left, right, out, in[2];
static MPI_Request requests[3];

static void head_to_head(void) { MPI_Ssend(&out, 1, MPI_INT, right, 5, WORLD); }

static void wrong_tag(void) {
  MPI_Send(&out, 1, MPI_INT, right, rank == 1 ? 7 : 3, WORLD);
  MPI_Recv(in, 1, MPI_INT, left, 3, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
}

/* Rank 0 has cancelled its receive from rank 2, and rank 1's from rank 2 is met. */
static void requested(void) {
  if (rank == 0) {
    MPI_Irecv(in, 1, MPI_INT, 2, 9, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Issend(&out, 1, MPI_INT, 1, 4, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  } else if (rank == 1) {
    MPI_Irecv(in, 1, MPI_INT, 2, 1, WORLD, requests);
    MPI_Irecv(in + 1, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_SELF, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  } else {
    MPI_Send(&out, 1, MPI_INT, 1, 1, WORLD);
    MPI_Ibarrier(WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  }
}

static void polling(void) {
  if (rank == 0) MPI_Irecv(in, 1, MPI_INT, 1, 2, WORLD, requests);
  if (rank == 2) MPI_Irecv(in, 1, MPI_INT, 0, 1, WORLD, requests);
  if (rank == 2) MPI_Irecv(in + 1, 1, MPI_INT, 1, 1, WORLD, requests + 1);
  for (int is_done = 0, index; !is_done; usleep(100)) {
    if (rank == 0) MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Iprobe(0, 6, WORLD, &is_done, MPI_STATUS_IGNORE);
    if (rank == 2) MPI_Testany(2, requests, &index, &is_done, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  left = (rank + 2) % 3, right = (rank + 1) % 3;
  MPI_Barrier(WORLD);
  if (!strcmp(argv[1], "head_to_head")) head_to_head();
  if (!strcmp(argv[1], "wrong_tag")) wrong_tag();
  if (!strcmp(argv[1], "requested")) requested();
  if (!strcmp(argv[1], "polling")) polling();
  if (rank == 1) MPI_Abort(WORLD, 5);
  pause();
  return MPI_Finalize();
}
