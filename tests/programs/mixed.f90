! Fortran in a program that starts MPI from C.
program mixed
  use mpi
  use iso_c_binding
  interface
    integer(c_int) function start_from_c(count, words) bind(c, name='MPI_Init')
      import
      type(c_ptr), value :: count, words
    end function
  end interface
  integer rank, error, cargo
  character(4) given
  error = start_from_c(c_null_ptr, c_null_ptr)
  call get_environment_variable('PMI_RANK', given)
  if (given == '') call get_environment_variable('OMPI_COMM_WORLD_RANK', given)
  read (given, *) rank
  cargo = 1
  if (rank == 0) call mpi_send(cargo, 1, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, error)
  if (rank == 1) call mpi_recv(cargo, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call mpi_finalize(error)
end
