/* Usage: endings CASE, on two ranks. A first message ends in an unusual way. Rank 1 then waits for five late ones. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, cargo[4];
static const char* name;

static int is(const char* one) { return !strcmp(name, one); }

/* With optimisation this is a tail call, which returns into MPI. */
static void send_instead(MPI_Comm* comm, int* error, ...) { MPI_Send(cargo, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); }

static void send_first(void) {
  if (is("handler")) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(send_instead, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  }
  MPI_Send(cargo, 2, MPI_INT, 1, is("handler") ? -7 : 0, MPI_COMM_WORLD);
}

static void receive_first(void) {
  MPI_Request request;
  const int room = strstr(name, "truncated") ? 1 : 2;
  if (is("handler") || is("truncated")) {
    MPI_Recv(cargo, room, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  if (is("persistent")) {
    MPI_Recv_init(cargo, room, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
  } else {
    MPI_Irecv(cargo, room, MPI_INT, strstr(name, "any_source") ? MPI_ANY_SOURCE : 0,
              is("seen_and_freed") || strstr(name, "any_tag") ? MPI_ANY_TAG : 0, MPI_COMM_WORLD, &request);
  }
  for (int is_done = !strstr(name, "seen"); !is_done;) MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
  strstr(name, "freed") ? MPI_Request_free(&request) : MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

static void cancel_and_free(void) {
  MPI_Request request;
  MPI_Irecv(cargo, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Request_free(&request);
}

static int end_by(int routine, MPI_Request* request) {
  int is_done = 1, index, error;
  do {
    error = routine == 0   ? MPI_Wait(request, MPI_STATUS_IGNORE)
            : routine == 1 ? MPI_Waitall(1, request, MPI_STATUSES_IGNORE)
            : routine == 2 ? MPI_Waitany(1, request, &index, MPI_STATUS_IGNORE)
            : routine == 3 ? MPI_Waitsome(1, request, &is_done, &index, MPI_STATUSES_IGNORE)
            : routine == 4 ? MPI_Test(request, &is_done, MPI_STATUS_IGNORE)
            : routine == 5 ? MPI_Testall(1, request, &is_done, MPI_STATUSES_IGNORE)
            : routine == 6 ? MPI_Testany(1, request, &index, &is_done, MPI_STATUS_IGNORE)
                           : MPI_Testsome(1, request, &is_done, &index, MPI_STATUSES_IGNORE);
  } while (error == MPI_SUCCESS && !is_done);
  return error;
}

/* Prints what each routine makes of a truncated receive, persistent or not, that fails before or during the call. */
static void errors(void) {
  for (int turn = 0; turn < 32; ++turn) {
    const int is_persistent = turn / 8 % 2, is_early = turn / 16;
    MPI_Request request;
    int kind;
    if (rank == 1) (is_persistent ? MPI_Recv_init : MPI_Irecv)(cargo, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
    if (rank == 1 && is_persistent) MPI_Start(&request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && !is_early) usleep(5000);
    if (rank == 0) MPI_Send(cargo, 2, MPI_INT, 1, 1, MPI_COMM_WORLD);
    if (is_early) MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) continue;
    MPI_Error_class(end_by(turn % 8, &request), &kind);
    printf("%d:%d:%d ", turn, kind, request == MPI_REQUEST_NULL);
  }
}

int main(int argc, char** argv) {
  name = argv[1];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (is("errors")) errors();
  if (is("cancelled") && rank == 1) cancel_and_free();
  MPI_Barrier(MPI_COMM_WORLD);
  rank == 0 ? send_first() : receive_first();
  for (int step = 0; step < 5; ++step) {
    if (rank == 0) usleep(30000);
    if (rank == 0) MPI_Send(cargo, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(cargo + 2, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
