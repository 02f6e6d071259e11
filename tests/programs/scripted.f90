! Drives da_tracing by the lines of events.txt, with the clocks of scripted_gauges.cpp.
program scripted
   use, intrinsic :: iso_c_binding, only : c_int64_t
   use mpi
   use da_control
   use da_tracing
   implicit none
   interface
      subroutine script_start() bind(c)
      end subroutine script_start
      subroutine script_work(wall, cpu) bind(c)
         import :: c_int64_t
         integer(c_int64_t), value :: wall, cpu
      end subroutine script_work
      subroutine script_heap(kibibytes) bind(c)
         import :: c_int64_t
         integer(c_int64_t), value :: kibibytes
      end subroutine script_heap
   end interface
   character(len=200) :: line, who, verb, name, text, own
   integer(c_int64_t) :: first, second
   integer :: error, order(5)

   call script_start()
   call MPI_Init(error)
   comm = MPI_COMM_WORLD
   call MPI_Comm_rank(comm, myproc, error)
   write (own, '(I0)') myproc
   open (10, file="events.txt", action="read")
   do
      read (10, '(A)', iostat=error) line
      if (error /= 0) exit
      read (line, *) who
      if (who == "start") call da_trace_init()
      if (who == "set") then
         text = "&options " // trim(line(5:)) // " /"
         read (text, nml=options)
      end if
      if (who /= "all" .and. who /= own) cycle
      read (line, *) who, verb, name
      select case (verb)
      case ("enter")
         call da_trace_entry(name)
      case ("exit")
         call da_trace_exit(name)
      case ("note")
         read (line, *) who, verb, name, text
         call da_trace(name, message=text)
      case ("tell")
         call da_trace(name, "one", ["two  ", "three"], maxnocalls=1)
      case ("work")
         read (line, *) who, verb, first, second
         call script_work(first, second)
      case ("heap")
         read (name, *) first
         call script_heap(first)
      end select
   end do
   call da_trace_report()
   call da_trace_int_sort([30, 10, 50, 20, 40], 5, order)
   if (any(order /= [2, 4, 1, 5, 3])) stop 1
   call MPI_Finalize(error)
end program scripted
