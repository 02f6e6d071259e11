! On two ranks, with `use mpi` or, if F08 is defined, `use mpi_f08`.
program collectives
#ifdef F08
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
  use mpi
#define HANDLE(kind) integer
#endif
  implicit none
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Datatype) :: types(2)
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Group) :: all
  HANDLE(MPI_Win) :: window
  integer :: error, rank, counts(2) = [1, 2], places(2) = [0, 16], ones(2) = 1, sent(16) = 0
  integer, asynchronous :: got(16) = 0
  logical :: is_done = .false.

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  types = MPI_DOUBLE_PRECISION
  call MPI_Alltoallw(sent, ones, places, types, got, ones, places, types, MPI_COMM_WORLD, error)
  places = [0, 4]
  call MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got, counts, places, MPI_INTEGER, MPI_COMM_WORLD, request, error)
  do while (.not. is_done)
    call MPI_Test(request, is_done, MPI_STATUS_IGNORE, error)
  end do

  call MPI_Comm_group(MPI_COMM_WORLD, all, error)
  call MPI_Win_create(got, 64_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, error)
  call MPI_Win_post(all, 0, window, error)
  call MPI_Win_start(all, 0, window, error)
  call MPI_Win_complete(window, error)
  call MPI_Win_wait(window, error)
  call MPI_Win_free(window, error)

  call MPI_File_open(MPI_COMM_WORLD, 'file', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_write_all(file, sent, 3, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
