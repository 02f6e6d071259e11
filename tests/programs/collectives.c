/* Usage: collectives CASE, on three ranks. */
#include <mpi.h>
#include <string.h>

#if MPI_VERSION < 4
#include <mpi-ext.h>
#define MPI_Barrier_init MPIX_Barrier_init
#define MPI_Bcast_init MPIX_Bcast_init
#define MPI_Neighbor_allgather_init MPIX_Neighbor_allgather_init
#endif

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static int rank, out[64], in[64];
static const int counts[3] = {1, 2, 3}, places[3] = {0, 8, 16};

/* Arguments that mean nothing on a rank are null there. */
static void volumes(void) {
  const int is_root = rank == 1, own[3] = {rank + 1, rank + 1, rank + 1}, ones[3] = {1, 1, 1};
  const MPI_Datatype types[3] = {MPI_CHAR, MPI_SHORT, MPI_INT}, mine[3] = {types[rank], types[rank], types[rank]};
  const MPI_Datatype at_root = is_root ? MPI_INT : NO_TYPE, elsewhere = is_root ? NO_TYPE : MPI_INT;
  MPI_Gather(is_root ? MPI_IN_PLACE : out, 2, elsewhere, in, 2, at_root, 1, WORLD);
  MPI_Gatherv(out, rank + 1, MPI_INT, in, is_root ? counts : NULL, is_root ? places : NULL, at_root, 1, WORLD);
  MPI_Scatter(out, 2, at_root, is_root ? MPI_IN_PLACE : in, 2, elsewhere, 1, WORLD);
  MPI_Scatterv(out, is_root ? counts : NULL, is_root ? places : NULL, at_root, in, rank + 1, MPI_INT, 1, WORLD);
  MPI_Allgather(MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, WORLD);
  MPI_Allgatherv(MPI_IN_PLACE, 0, NO_TYPE, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
  MPI_Alltoallv(out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD);
  MPI_Alltoallw(out, ones, places, types, in, ones, places, mine, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(out, in, 5, MPI_INT, MPI_SUM, WORLD);
#if MPI_VERSION >= 4
  const MPI_Count large[3] = {1, 2, 3};
  const MPI_Aint far[3] = {0, 8, 16};
  MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, large, far, MPI_INT, WORLD);
#else
  MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
#endif
}

/* Ranks 0 and 1 are one group, and rank 2 the other. */
static void between(void) {
  MPI_Comm group, both;
  const int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
  MPI_Comm_split(WORLD, rank / 2, 0, &group);
  MPI_Intercomm_create(group, 0, WORLD, rank == 2 ? 0 : 2, 0, &both);
  MPI_Bcast(in, 3, MPI_INT, root, both);
  MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, root, both);
  MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, both);
}

static void started(void) {
  MPI_Request requests[2];
  MPI_Ibcast(in, 3, MPI_INT, 2, WORLD, &requests[0]);
  MPI_Iallreduce(out, in + 8, 2, MPI_INT, MPI_SUM, WORLD, &requests[1]);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  for (int is_done = 0; !is_done;) MPI_Test(&requests[0], &is_done, MPI_STATUS_IGNORE);

  /* These are done at once, so they may have one handle. */
  MPI_Ibarrier(MPI_COMM_SELF, &requests[0]);
  MPI_Ibarrier(MPI_COMM_SELF, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);

  MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Bcast_init(in, 5, MPI_INT, 1, WORLD, MPI_INFO_NULL, &requests[1]);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static void neighbours(void) {
  const int sizes[2] = {3, 1}, is_periodic[2] = {0, 0}, before = (rank + 2) % 3, after = (rank + 1) % 3;
  MPI_Comm line, copy, ring;
  MPI_Request request;
  MPI_Cart_create(WORLD, 2, sizes, is_periodic, 0, &line);
  MPI_Comm_dup(line, &copy);
  MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, copy);
  MPI_Dist_graph_create_adjacent(WORLD, 1, &before, counts, 1, &after, counts, MPI_INFO_NULL, 0, &ring);
  MPI_Ineighbor_allgatherv(out, 3, MPI_INT, in, counts + 2, places, MPI_INT, ring, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Neighbor_allgather_init(out, 1, MPI_INT, in, 1, MPI_INT, ring, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
  MPI_Request_free(&request);
}

/* Rank 0 is the target of the others, in a window whose ranks run backward. */
static void epochs(void) {
  const int origins[2] = {1, 2}, target = 0;
  MPI_Comm backward;
  MPI_Group all, others;
  MPI_Win window;
  int* memory;
  MPI_Comm_split(WORLD, 0, -rank, &backward);
  MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, backward, &memory, &window);
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, rank == 0 ? 2 : 1, rank == 0 ? origins : &target, &others);
  for (int turn = 0; turn < 2; ++turn) {
    if (rank == 0) {
      MPI_Win_post(others, 0, window);
      for (int is_done = turn == 0; !is_done;) MPI_Win_test(window, &is_done);
      if (turn == 0) MPI_Win_wait(window);
    } else {
      MPI_Win_start(others, 0, window);
      MPI_Put(out, 1, MPI_INT, 2, rank, 1, MPI_INT, window);
      MPI_Win_complete(window);
    }
  }
  MPI_Win_start(MPI_GROUP_EMPTY, 0, window);
  MPI_Win_complete(window);
  MPI_Win_free(&window);
}

static void files(void) {
  MPI_File file;
  MPI_Request request;
  MPI_File_open(WORLD, "absent/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 64 * rank, out, rank + 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  if (rank == 0) MPI_File_read(file, in, 2, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, 64 * rank, out, 5, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  if (!strcmp(argv[1], "volumes")) volumes();
  if (!strcmp(argv[1], "between")) between();
  if (!strcmp(argv[1], "started")) started();
  if (!strcmp(argv[1], "neighbours")) neighbours();
  if (!strcmp(argv[1], "epochs")) epochs();
  if (!strcmp(argv[1], "files")) files();
  return MPI_Finalize();
}
