/* Usage: legal CASE, on two ranks. Each case is legal MPI that a recorder can easily harm or misread. */
#include <fcntl.h>
#include <mpi.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, cargo[16];
static jmp_buf back;

static void barriers(MPI_Comm comm, int count) {
  while (count-- > 0) MPI_Barrier(comm);
}

static void broadcast(void) {
  cargo[0] = rank == 0 ? 42 : 0;
  MPI_Bcast(cargo, 16, MPI_INT, 0, MPI_COMM_WORLD);
  printf("got %d\n", cargo[0]);
}

static int say_goodbye(MPI_Comm comm, int key, void* value, void* extra) {
  return MPI_Send(cargo, 1, MPI_INT, 0, 9, MPI_COMM_WORLD);
}

static void goodbye_in_finalize(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
  printf("key %d\n", key);
  if (rank == 0) MPI_Recv(cargo, 1, MPI_INT, 1, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void jump_back(MPI_Comm* comm, int* error, ...) { longjmp(back, 1); }

static void barriers_further_down(void) {
  volatile char room[8192];
  for (size_t at = 0; at < sizeof room; ++at) room[at] = 0;
  barriers(MPI_COMM_WORLD, 5 + room[0]);
}

static void long_jump(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_back, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  if (!setjmp(back)) MPI_Send(cargo, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
  barriers_further_down();
}

/* The world's handler would end the job, if the recorder asked about the type. */
static void returned_errors(void) {
  MPI_Comm lenient;
  MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
  MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
  printf("%d ", MPI_Send(cargo, 1, MPI_DATATYPE_NULL, 1 - rank, 0, lenient) != MPI_SUCCESS);
  printf("%d\n", MPI_Send(cargo, 1, MPI_INT, 99, 0, lenient) != MPI_SUCCESS);
  barriers(lenient, 5);
}

/* The ranks first use the two copies in a different order. */
static void nonblocking_copies(void) {
  MPI_Comm first, second;
  MPI_Request requests[2];
  MPI_Comm_idup(MPI_COMM_WORLD, &first, &requests[0]);
  MPI_Comm_idup(MPI_COMM_WORLD, &second, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  if (rank == 1) MPI_Irecv(cargo, 1, MPI_INT, 0, 5, second, requests);
  barriers(first, 5);
  if (rank == 0) MPI_Send(cargo, 1, MPI_INT, 1, 5, second);
  if (rank == 1) MPI_Wait(requests, MPI_STATUS_IGNORE);
}

/* Small sends are done at once, and then all get one handle. */
static void shared_handles(void) {
  MPI_Request requests[4];
  for (int tag = 0; tag < 3; ++tag) {
    if (rank == 0) MPI_Isend(cargo, tag + 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &requests[tag]);
    if (rank == 1) MPI_Irecv(cargo + 4 * tag, 4, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
  }
  MPI_Irecv(cargo + 15, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Puts a file of its own in the place of every descriptor of a recording. */
static void reused_descriptor(void) {
  char link[32], target[4096];
  const int own = open(rank ? "own1" : "own0", O_RDWR | O_CREAT | O_TRUNC, 0600);
  for (int descriptor = 3; descriptor < 1024; ++descriptor) {
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const ssize_t size = readlink(link, target, sizeof target);
    if (size > 6 && !memcmp(target + size - 6, ".rsrec", 6)) dup2(own, descriptor);
  }
  for (int turn = 0; turn < 2000; ++turn) MPI_Barrier(MPI_COMM_SELF);
  printf("%ld bytes\n", (long)lseek(own, 0, SEEK_END));
}

static void spawn(char* program) {
  MPI_Comm other;
  MPI_Comm_get_parent(&other);
  if (other == MPI_COMM_NULL) {
    MPI_Comm_spawn(program, (char*[]){"spawn", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    barriers(MPI_COMM_WORLD, 5);
  }
  MPI_Comm_disconnect(&other);
}

#if MPI_VERSION >= 4
static void large_counts(void) {
  MPI_Request request;
  if (rank == 0) MPI_Send_c(cargo, 3, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv_c(cargo, 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Allreduce_c(MPI_IN_PLACE, cargo, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Isendrecv(cargo, 1, MPI_INT, 1 - rank, 7, cargo + 1, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 0) MPI_Psend_init(cargo, 2, 4, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(cargo, 2, 4, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) MPI_Pready_range(0, 1, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static int session(void) {
  MPI_Session own;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
  MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  barriers(comm, 5);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  return MPI_Session_finalize(&own);
}
#endif

int main(int argc, char** argv) {
  const char* name = argv[1];
#if MPI_VERSION >= 4
  if (!strcmp(name, "session")) return session();
#endif
  const int is_unseen = !strcmp(name, "unseen_start");
  (is_unseen ? PMPI_Init : MPI_Init)(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!strcmp(name, "barriers") || is_unseen) barriers(MPI_COMM_WORLD, 5);
  if (!strcmp(name, "broadcast")) broadcast();
  if (!strcmp(name, "goodbye")) goodbye_in_finalize();
  if (!strcmp(name, "long_jump")) long_jump();
  if (!strcmp(name, "returned_errors")) returned_errors();
  if (!strcmp(name, "copies")) nonblocking_copies();
  if (!strcmp(name, "shared_handles")) shared_handles();
  if (!strcmp(name, "reused_descriptor")) reused_descriptor();
  if (!strcmp(name, "spawn")) spawn(argv[0]);
#if MPI_VERSION >= 4
  if (!strcmp(name, "large_counts")) large_counts();
#endif
  return (is_unseen ? PMPI_Finalize : MPI_Finalize)();
}
