/* Usage: pauses KIND CULPRIT WHO. Forty steps, of which the culprit's are slow. The ranks whose digits are in WHO do
   not record the first 25, or with KIND `probes` make so many calls that they reach a small size cap. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank, ranks, cargo = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* kind = argv[1];
  const int is_named = strchr(argv[3], '0' + rank) != NULL, probes = !strcmp(kind, "probes");
  for (int step = 0; step < 40; ++step) {
    if (is_named && !probes) MPI_Pcontrol(step >= 25 && strcmp(kind, "always"));
    usleep(rank == atoi(argv[2]) ? 45000 : 15000);
    for (int left = is_named && probes ? 100 : 0; left > 0; --left)
      MPI_Probe(MPI_PROC_NULL, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(kind, "ring")) {
      MPI_Barrier(MPI_COMM_WORLD);
    } else {
      MPI_Sendrecv_replace(&cargo, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
                           MPI_STATUS_IGNORE);
    }
  }
  return MPI_Finalize();
}
