/* Modules for an interpreter to load. With STUBS: a serial library's own stand-in for an MPI routine. */
#ifdef STUBS
int MPI_Bcast(long first, long second) { return (int)(first + second); }
int add(void) { return MPI_Bcast(39, 2) + 1; }
#else
#include <mpi.h>

extern int MPI_Request_get_status_any() __attribute__((weak));

/* Optimised, these jump to the routine, so that it returns to the interpreter. */
int start(void) { return MPI_Init(0, 0); }
int stop(void) { return MPI_Finalize(); }

int broadcast(void) {
  int cargo = 0;
  return MPI_Bcast(&cargo, 1, MPI_INT, 0, MPI_COMM_WORLD) + cargo;
}

int has_new_routine(void) { return MPI_Request_get_status_any != 0; }
#endif
