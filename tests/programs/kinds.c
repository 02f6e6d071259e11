/* On two ranks: rank 0 sends one message in each way that MPI has, each with a size of its own. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static char out[4096], in[4096];
static int rank;

static void expect(int truth) {
  if (!truth) MPI_Abort(MPI_COMM_WORLD, 9);
}

static void complete(int way, MPI_Request* request) {
  MPI_Request pair[2] = {MPI_REQUEST_NULL, *request};
  MPI_Status statuses[2];
  int done = 0, index, indices[2];
  if (way == 0) MPI_Wait(request, MPI_STATUS_IGNORE);
  if (way == 1) MPI_Waitall(2, pair, statuses);
  if (way == 2) MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
  if (way == 3) MPI_Waitsome(2, pair, &done, indices, statuses);
  while (way == 4 && !done) MPI_Test(request, &done, statuses);
  while (way == 5 && !done) MPI_Testall(2, pair, &done, statuses);
  while (way == 6 && !done) MPI_Testany(2, pair, &index, &done, MPI_STATUS_IGNORE);
  while (way == 7 && !done) MPI_Testsome(2, pair, &done, indices, statuses);
}

static void* chat(void* tag) {
  char word[1000];
  for (int turn = 0; turn < 20; ++turn) {
    MPI_Request request;
    if (rank == 0) MPI_Isend(out, 1000, MPI_CHAR, 1, *(int*)tag, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Irecv(word, 1000, MPI_CHAR, 0, *(int*)tag, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  return NULL;
}

static void point_to_point(MPI_Comm backward) {
  MPI_Request request;
  MPI_Status status;
  for (int way = 0; way < 8; ++way) {
    if (rank == 0) MPI_Isend(out, 10, MPI_CHAR, 0, way, backward, &request);
    if (rank == 1) MPI_Irecv(in, 4096, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, backward, &request);
    complete(way, &request);
  }
  if (rank == 0) MPI_Send_init(out, 5, MPI_INT, 1, 20, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Recv_init(in, 5, MPI_INT, 0, 20, MPI_COMM_WORLD, &request);
  for (int turn = 0; turn < 3; ++turn) {
    MPI_Start(&request);
    MPI_Wait(&request, &status);
  }
  MPI_Wait(&request, &status);
  MPI_Request_free(&request);

  MPI_Message message;
  if (rank == 0) MPI_Ssend(out, 30, MPI_CHAR, 1, 30, MPI_COMM_WORLD);
  if (rank == 1) MPI_Mprobe(MPI_ANY_SOURCE, 30, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Mrecv(in, 30, MPI_CHAR, &message, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 40, MPI_CHAR, 1 - rank, 40, 1 - rank, 40, MPI_COMM_WORLD, &status);
  expect(status.MPI_SOURCE == 1 - rank && status.MPI_TAG == 40);

  MPI_Irecv(in, 1, MPI_CHAR, 1 - rank, 99, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Pcontrol(0);
  MPI_Sendrecv(out, 999, MPI_CHAR, 1 - rank, 0, in, 999, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &status);
  MPI_Pcontrol(1);
}

int main(int argc, char** argv) {
  int level, tags[2] = {100, 101};
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm backward, between;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backward);
  point_to_point(backward);

  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 1, &between);
  if (rank == 0) MPI_Send(out, 50, MPI_CHAR, 0, 0, between);
  if (rank == 1) MPI_Recv(in, 50, MPI_CHAR, 0, 0, between, MPI_STATUS_IGNORE);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_CHAR, backward);

  MPI_Win window;
  char* shared;
  MPI_Win_allocate(256, 1, MPI_INFO_NULL, backward, &shared, &window);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(out, 60, MPI_CHAR, 0, 0, 60, MPI_CHAR, window);
  if (rank == 0) MPI_Get(in, 70, MPI_CHAR, 0, 100, 70, MPI_CHAR, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);

  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank, rank ? "k" : "o", 1, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  pthread_t other;
  pthread_create(&other, NULL, chat, &tags[0]);
  chat(&tags[1]);
  pthread_join(other, NULL);
  MPI_Finalize();
  return 0;
}
