/* Usage: polls HOW, on two ranks. Rank 0 polls for what rank 1 does 0.3 s later. */
#include <mpi.h>
#include <ranksight/ranksight.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char* how;
static int cargo;

static int is(const char* one) { return !strcmp(how, one); }

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void work(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) continue;
}

static int poll_once(MPI_Request* request) {
  MPI_Request none = MPI_REQUEST_NULL;
  MPI_Message message;
  int is_done = 0, other, index;
  if (is("mixed")) MPI_Iprobe(1, 99, MPI_COMM_WORLD, &other, MPI_STATUS_IGNORE);
  if (is("mixed")) MPI_Testany(1, &none, &index, &other, MPI_STATUS_IGNORE);
  if (is("iprobe")) {
    MPI_Iprobe(1, 0, MPI_COMM_WORLD, &is_done, MPI_STATUS_IGNORE);
    if (is_done) MPI_Recv(&cargo, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (is("improbe")) {
    MPI_Improbe(1, 0, MPI_COMM_WORLD, &is_done, &message, MPI_STATUS_IGNORE);
    if (is_done) MPI_Mrecv(&cargo, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  } else if (is("testsome")) {
    MPI_Testsome(1, request, &is_done, &index, MPI_STATUSES_IGNORE);
  } else if (is("status")) {
    MPI_Request_get_status(*request, &is_done, MPI_STATUS_IGNORE);
  } else {
    MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
  }
  return is_done;
}

static void await(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (!strstr(how, "probe")) MPI_Irecv(&cargo, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  MPI_Send(&cargo, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
  for (int turn = 1; !poll_once(&request); ++turn) {
    if (is("nap")) usleep(20);
    if (is("sleep")) usleep(2000);
    if (is("work")) work(2e-3);
    if (is("timers") && turn % 1000 == 0) ranksight_enter("look"), ranksight_exit("look");
  }
  if (request != MPI_REQUEST_NULL) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int rank;
  how = argv[1];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) await();
  if (rank == 1) {
    MPI_Recv(&cargo, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(300000);
    MPI_Send(&cargo, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
