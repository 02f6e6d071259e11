/* Many short steps. Usage: long_run STEPS [late | tags | meetings | hang]
   With `late`, rank 1 has more work in the last third. With `tags`, each step has its own. With `meetings`, most calls
   are collectives. With `hang`, the ranks end in a deadlock. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, ranks;
static double out[4], in[4];

static void exchange(int step, int tag) {
  MPI_Request requests[2];
  MPI_Irecv(in, 4, MPI_DOUBLE, (rank + ranks - 1) % ranks, tag, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out, 1 + step % 4, MPI_DOUBLE, (rank + 1) % ranks, tag, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void meet(void) {
  const int counts[] = {1, 2}, places[] = {0, 1};
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Bcast(out, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Allgatherv(out, 1 + rank, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int steps = atoi(argv[1]);
  const char* mode = argc > 2 ? argv[2] : "";
  for (int step = 0; step < steps; ++step) {
    if (strcmp(mode, "late") == 0 && step % 100 == 0) usleep(rank == 1 && 3 * step > 2 * steps ? 6000 : 1500);
    exchange(step, strcmp(mode, "tags") == 0 ? step % 30000 : step % 2);
    for (int turn = 0; turn < 2 && strcmp(mode, "meetings") == 0; ++turn) meet();
    if (step % 10 == 0) MPI_Allreduce(out, in, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (step % 1000 == 0) MPI_Barrier(MPI_COMM_WORLD);
  }
  if (strcmp(mode, "hang") == 0) {
    puts("stuck");
    fflush(stdout);
    MPI_Recv(in, 1, MPI_DOUBLE, (rank + 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* stuck */
  }
  return MPI_Finalize();
}
