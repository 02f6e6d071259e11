// An error handler that throws, as the C++ wrappers of MPI install.
#include <mpi.h>

#include <cstdio>

namespace {

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's type
void raise_error(MPI_Comm* /*communicator*/, int* error, ...) { throw int{*error}; }

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Errhandler handler{};
  MPI_Comm_create_errhandler(raise_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  try {
    MPI_Send(&argc, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
  } catch (int) {
    std::puts("caught");
  }
  for (int turn = 0; turn < 5; ++turn) MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
