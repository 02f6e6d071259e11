/* Usage: faults MODE CULPRIT [STEPS]. The culprit sleeps longer before each step, or in `hang` never takes the last. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int cargo[512], landed[2][512];

static void relay(MPI_Comm comm) {
  int place, count;
  MPI_Comm_rank(comm, &place);
  MPI_Comm_size(comm, &count);
  MPI_Recv(landed[0], 256, MPI_INT, place ? place - 1 : MPI_PROC_NULL, 5, comm, MPI_STATUS_IGNORE);
  MPI_Send(cargo, 256, MPI_INT, place + 1 < count ? place + 1 : MPI_PROC_NULL, 5, comm); /* relay */
}

static void swap_with_neighbours(int rank, int ranks) {
  MPI_Request requests[4];
  MPI_Status statuses[4];
  for (int side = 0; side < 2; ++side) {
    const int peer = (rank + (side ? 1 : ranks - 1)) % ranks;
    MPI_Irecv(landed[side], 512, MPI_INT, peer, side, MPI_COMM_WORLD, &requests[side]);
    MPI_Isend(cargo, 512, MPI_INT, peer, 1 - side, MPI_COMM_WORLD, &requests[2 + side]);
  }
  MPI_Waitall(4, requests, statuses);
}

static void gather_by_hand(int rank, int ranks, int step) {
  if (rank > 0) MPI_Send(cargo, rank, MPI_INT, 0, step, MPI_COMM_WORLD);
  for (int left = rank ? 0 : ranks - 1; left > 0; --left)
    MPI_Recv(landed[0], 512, MPI_INT, MPI_ANY_SOURCE, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* mode = argv[1];
  const int is_culprit = rank == atoi(argv[2]), steps = argc > 3 ? atoi(argv[3]) : 10;
  MPI_Comm group = MPI_COMM_WORLD;
  if (!strcmp(mode, "split")) MPI_Comm_split(MPI_COMM_WORLD, rank % 2, ranks - rank, &group);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int step = 0; step < steps; ++step) {
    const int is_last = step == steps - 1;
    if (strcmp(mode, "busy")) usleep(is_culprit ? 70000 : 10000);
    if (!strcmp(mode, "hang") && is_culprit && is_last) {
      puts("stuck");
      fflush(stdout);
      pause();
    }
    if (!strcmp(mode, "deadlock") && is_last) {
      puts("stuck");
      fflush(stdout);
      MPI_Recv(landed[0], 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (!strcmp(mode, "late") || !strcmp(mode, "split")) relay(group);
    if (!strcmp(mode, "barrier") || !strcmp(mode, "busy")) MPI_Barrier(group);
    if (!strcmp(mode, "halo")) swap_with_neighbours(rank, ranks);
    if (!strcmp(mode, "gather")) gather_by_hand(rank, ranks, step);
    if (!strcmp(mode, "reduce") || !strcmp(mode, "split") || !strcmp(mode, "hang"))
      MPI_Allreduce(cargo, landed[0], 1, MPI_INT, MPI_SUM, group); /* reduce */
  }
  if (rank == 0) puts("done");
  MPI_Finalize();
  return !strcmp(mode, "fail") && is_culprit ? 7 : 0;
}
