! Timers from Fortran: only rank 2 calls `rare`, and rank 1 works longest.
program routines
   use, intrinsic :: iso_c_binding, only : c_int
   use mpi
   use ranksight
   implicit none
   interface
      subroutine usleep(microseconds) bind(c)
         import :: c_int
         integer(c_int), value :: microseconds
      end subroutine usleep
   end interface
   character(len=40) :: padded = "work"
   integer :: rank, step, error

   call MPI_Init(error)
   call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
   call MPI_Barrier(MPI_COMM_WORLD, error)
   do step = 1, 5
      call ranksight_enter(padded)
      call usleep(merge(80000, 20000, rank == 1))
      call ranksight_exit("work")
      call ranksight_enter("meet")
      call MPI_Barrier(MPI_COMM_WORLD, error)
      call ranksight_exit("meet")
   end do
   if (rank == 2) then
      call ranksight_enter("rare")
      call ranksight_note("once")
      call ranksight_exit("rare")
   end if
   call ranksight_report_comm(MPI_COMM_WORLD)
   call MPI_Finalize(error)
end program routines
