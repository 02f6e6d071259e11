! On two ranks, through the binding that -DHEADER, -DMODULE or -DF08 picks.
program kinds
#if defined(F08)
   use mpi_f08
#elif defined(MODULE)
   use mpi
#endif
   implicit none
#if defined(HEADER)
   include 'mpif.h'
#endif
#if defined(F08)
   type(MPI_Comm) :: backward
   type(MPI_Request) :: requests(2)
   type(MPI_File) :: file
#define ERROR
#define ONLY_ERROR
#else
   integer :: backward, requests(2), file, error
#define ERROR , error
#define ONLY_ERROR error
#endif
   integer :: rank, way, index, indices(2), done, total(4)
   integer, asynchronous :: values(4)

   call MPI_Init(ONLY_ERROR)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)
   call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, backward ERROR)
   values = rank + 1
   do way = 1, 4
      requests = MPI_REQUEST_NULL
      if (rank == 0) then
         call MPI_Send(values, 4, MPI_INTEGER, 0, way, backward ERROR) ! send
      else if (way == 1) then
         call MPI_Recv(values, 4, MPI_INTEGER, MPI_ANY_SOURCE, way, backward, MPI_STATUS_IGNORE ERROR)
      else
         call MPI_Irecv(values, 4, MPI_INTEGER, 1, MPI_ANY_TAG, backward, requests(2) ERROR)
         if (way == 2) call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERROR)
         if (way == 3) call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE ERROR)
         if (way == 4) call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE ERROR)
      end if
   end do
   call MPI_Allreduce(values, total, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD ERROR)
   call MPI_File_open(MPI_COMM_WORLD, "written", MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file ERROR)
   call MPI_File_close(file ERROR)
   if (rank == 1) print '(I0)', sum(total)
   call MPI_Finalize(ONLY_ERROR)
end program kinds
