/* What the MPI library adds to the timers. */
#ifndef RANKSIGHT_MPI_H
#define RANKSIGHT_MPI_H

#include <mpi.h>
#include <ranksight/ranksight.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the tables of one communicator, all of whose ranks must call it. */
RANKSIGHT_API void ranksight_report_comm(MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
