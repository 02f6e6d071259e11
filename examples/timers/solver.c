/* A small solver in which rank 1 has twice the work. docs/timers.md describes the timers. */
#include <ranksight/mpi.h>

static double relax(long points) {
  ranksight_enter("relax");
  double residual = 0;
  for (long point = 1; point <= points; ++point) residual += 1.0 / (double)point;
  ranksight_exit("relax");
  return residual;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  ranksight_enter("solve");
  for (int step = 0; step < 40; ++step) {
    double residual = relax(rank == 1 ? 8000000 : 4000000);
    ranksight_enter("reduce");
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    ranksight_exit("reduce");
  }
  ranksight_exit("solve");
  ranksight_report();
  MPI_Finalize();
  return 0;
}
