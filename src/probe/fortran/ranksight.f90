! Timers for Fortran: the calls of ranksight.h. A module file suits one compiler only, so this source is installed too.
module ranksight
   use, intrinsic :: iso_c_binding, only : c_char, c_int, c_size_t
   implicit none
   private
   public :: ranksight_enter, ranksight_exit, ranksight_note, ranksight_report, ranksight_report_comm

   abstract interface
      subroutine text_taker(text, length) bind(c)
         import :: c_char, c_size_t
         character(kind=c_char), intent(in) :: text(*)
         integer(c_size_t), value :: length
      end subroutine text_taker
   end interface

   procedure(text_taker), bind(c, name="ranksight_fortran_enter") :: enter_text
   procedure(text_taker), bind(c, name="ranksight_fortran_exit") :: exit_text
   procedure(text_taker), bind(c, name="ranksight_fortran_note") :: note_text

   interface
      subroutine ranksight_report() bind(c, name="ranksight_report")
      end subroutine ranksight_report

      subroutine report_of(communicator) bind(c, name="ranksight_fortran_report")
         import :: c_int
         integer(c_int), value :: communicator
      end subroutine report_of
   end interface

contains

   subroutine ranksight_enter(name)
      character(len=*), intent(in) :: name
      call enter_text(name, len(name, c_size_t))
   end subroutine ranksight_enter

   subroutine ranksight_exit(name)
      character(len=*), intent(in) :: name
      call exit_text(name, len(name, c_size_t))
   end subroutine ranksight_exit

   subroutine ranksight_note(text)
      character(len=*), intent(in) :: text
      call note_text(text, len(text, c_size_t))
   end subroutine ranksight_note

   ! With mpi_f08, pass comm%mpi_val.
   subroutine ranksight_report_comm(comm)
      integer, intent(in) :: comm
      call report_of(int(comm, c_int))
   end subroutine ranksight_report_comm

end module ranksight
