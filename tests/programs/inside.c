/* MPI programs whose ailment lies within a rank. Usage: inside MODE */
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static int rank;

NAMED static void advect(void) { burn(6); }
NAMED static void chemistry(void) { burn(rank == 1 ? 14 : 3); /* chemistry */ }

NAMED static void write_checkpoint(int file) {
  for (int row = 0; row < 40; ++row) {
    if (write(file, &row, sizeof row) < 0 || fsync(file) != 0) MPI_Abort(MPI_COMM_WORLD, 1); /* checkpoint */
  }
}

static void pin_to_first_core(void) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  int first = 0;
  while (!CPU_ISSET(first, &cores)) ++first;
  CPU_ZERO(&cores);
  CPU_SET(first, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* mode = argv[1];
  const int file = strcmp(mode, "syncs") == 0 && rank == 0 ? open("checkpoint.dat", O_WRONLY | O_CREAT, 0666) : -1;
  if (strcmp(mode, "one_core") == 0) pin_to_first_core();
  for (int step = 0; step < 40; ++step) {
    if (strcmp(mode, "syncs") != 0) advect();
    if (strcmp(mode, "uneven") == 0) chemistry();
    if (file >= 0) write_checkpoint(file);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_File shared;
  MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &shared);
  MPI_File_write_at(shared, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&shared);
  return MPI_Finalize();
}
