/* All ranks share `solve`, and rank 0 alone does `remesh`. Sleeping stands for work, so that any machine can run it on
   many ranks. Samples do not see sleep, so timers name the two parts. */
#include <mpi.h>
#include <ranksight/ranksight.h>
#include <time.h>

static void work(const char* name, int microseconds) {
  ranksight_enter(name);
  nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L}, NULL);
  ranksight_exit(name);
}

int main(int argc, char** argv) {
  int rank, ranks, mesh = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int step = 0; step < 6; ++step) {
    work("solve", 12000000 / ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) work("remesh", 450000);
    MPI_Bcast(&mesh, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
