// Three functions with uneven shares of ten seconds, between MPI calls. With -DTIMED they have timers.
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

#ifdef TIMED
#include <ranksight/ranksight.h>
#else
#define ranksight_enter(name)
#define ranksight_exit(name)
#endif

static volatile double sink;

#define FUNCTION(name, turns)                                                                    \
  __attribute__((noinline)) static void name(void) {                                             \
    ranksight_enter(#name);                                                                      \
    for (int turn = (int)(turns * (0.5 + drand48())); turn > 0; --turn) sink = sink + sin(turn); \
    ranksight_exit(#name);                                                                       \
  }

FUNCTION(forces, 30000)
FUNCTION(neighbours, 12000)
FUNCTION(output, 3000)

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (const double end = MPI_Wtime() + 10; MPI_Wtime() < end;) {
    forces(), neighbours();
    MPI_Barrier(MPI_COMM_WORLD);
    output();
  }
  return MPI_Finalize();
}
