/* Heat spreads through a plate from one hot edge. Each rank has a strip of the plate, and the last has the edge. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 96, COLUMNS = 512, STEPS = 150, SWEEPS = 100, TERMS = 2500 };

/* Each has a row above and below for the neighbours' values. */
static double plate[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];

/* The edge is hot in one half and cold in the other: a square wave, as a Fourier series. */
static void heat_edge(double* edge) {
  for (int column = 0; column < COLUMNS; ++column) {
    double sum = 0;
    for (int k = 1; k < 2 * TERMS; k += 2) sum += sin(2 * M_PI * k * column / COLUMNS) / k;
    edge[column] = 60 + 50 * sum;
  }
}

static void swap_borders(int above, int below) {
  MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 1, plate[0], COLUMNS, MPI_DOUBLE, above, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void diffuse(void) {
  for (int row = 1; row <= ROWS; ++row) {
    for (int column = 1; column < COLUMNS - 1; ++column) {
      next[row][column] =
          (plate[row - 1][column] + plate[row + 1][column] + plate[row][column - 1] + plate[row][column + 1]) / 4;
    }
  }
  memcpy(plate[1], next[1], ROWS * sizeof *plate);
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int has_edge = rank == ranks - 1;
  for (int row = 0; row < ROWS + 2; ++row) {
    for (int column = 0; column < COLUMNS; ++column) plate[row][column] = next[row][column] = 20;
  }
  double hottest = 0;
  for (int step = 0; step < STEPS; ++step) {
    swap_borders(rank == 0 ? MPI_PROC_NULL : rank - 1, has_edge ? MPI_PROC_NULL : rank + 1);
    if (has_edge) heat_edge(plate[ROWS + 1]);
    for (int sweep = 0; sweep < SWEEPS; ++sweep) diffuse();
    MPI_Allreduce(&plate[ROWS - 20][COLUMNS / 4], &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("Near the hot edge, the plate has reached %.4f degrees.\n", hottest);
  return MPI_Finalize();
}
