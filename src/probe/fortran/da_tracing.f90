! Takes the place of WRFDA's module of this name. Compile it within WRFDA, and link with the timers.
module da_tracing
   use, intrinsic :: iso_c_binding, only : c_char, c_int, c_size_t
   use da_control, only : comm, documentation_url, myproc, trace_all_pes, trace_csv, trace_max_depth, trace_memory, &
      trace_pe, trace_repeat_body, trace_repeat_head, use_html
   implicit none
   private
   public :: da_trace_init, da_trace_entry, da_trace, da_trace_exit, da_trace_report, da_trace_int_sort

   integer(c_int), parameter :: entry_step = 0, point_step = 1, exit_step = 2

   interface
      subroutine set_options(options, url, url_length) bind(c, name="ranksight_wrfda_start")
         import :: c_char, c_int, c_size_t
         integer(c_int), intent(in) :: options(9)
         character(kind=c_char), intent(in) :: url(*)
         integer(c_size_t), value :: url_length
      end subroutine set_options

      subroutine take_step(step, name, name_length, texts, text_length, text_count, limit) &
         bind(c, name="ranksight_wrfda_step")
         import :: c_char, c_int, c_size_t
         integer(c_int), value :: step, limit
         character(kind=c_char), intent(in) :: name(*), texts(*)
         integer(c_size_t), value :: name_length, text_length, text_count
      end subroutine take_step

      subroutine write_report(communicator) bind(c, name="ranksight_wrfda_report")
         import :: c_int
         integer(c_int), value :: communicator
      end subroutine write_report
   end interface

contains

   subroutine da_trace_init()
      call set_options(int([myproc, trace_pe, merge(1, 0, [trace_all_pes, trace_memory, trace_csv, use_html]), &
         trace_max_depth, trace_repeat_head, trace_repeat_body], c_int), &
         documentation_url, len(documentation_url, c_size_t))
   end subroutine da_trace_init

   subroutine da_trace_entry(name, message, messages, maxnocalls)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: message, messages(:)
      integer, intent(in), optional :: maxnocalls
      call pass_on(entry_step, name, message, messages, maxnocalls)
   end subroutine da_trace_entry

   subroutine da_trace(name, message, messages, maxnocalls)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: message, messages(:)
      integer, intent(in), optional :: maxnocalls
      call pass_on(point_step, name, message, messages, maxnocalls)
   end subroutine da_trace

   subroutine da_trace_exit(name, message, messages, maxnocalls)
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: message, messages(:)
      integer, intent(in), optional :: maxnocalls
      call pass_on(exit_step, name, message, messages, maxnocalls)
   end subroutine da_trace_exit

   subroutine da_trace_report()
      call write_report(int(comm, c_int))
   end subroutine da_trace_report

   subroutine pass_on(step, name, message, messages, maxnocalls)
      integer(c_int), intent(in) :: step
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: message, messages(:)
      integer, intent(in), optional :: maxnocalls
      integer(c_int) :: limit

      limit = -1
      if (present(maxnocalls)) limit = int(max(maxnocalls, 0), c_int)
      if (present(message) .and. present(messages)) then
         call with_both(message, messages)
      else if (present(messages)) then
         call with_texts(messages)
      else if (present(message)) then
         call with_texts([message])
      else
         call take_step(step, name, len(name, c_size_t), name, 0_c_size_t, 0_c_size_t, limit)
      end if

   contains

      subroutine with_both(first, rest)
         character(len=*), intent(in) :: first, rest(:)
         character(len=max(len(first), len(rest))) :: texts(size(rest) + 1)
         texts(1) = first
         texts(2:) = rest
         call with_texts(texts)
      end subroutine with_both

      subroutine with_texts(texts)
         character(len=*), intent(in) :: texts(:)
         call take_step(step, name, len(name, c_size_t), texts, len(texts, c_size_t), size(texts, kind=c_size_t), limit)
      end subroutine with_texts

   end subroutine pass_on

   ! The order in which the first n keys rise. WRFDA's radiance code takes it from this module.
   subroutine da_trace_int_sort(key, n, index)
      integer, intent(in) :: key(:), n
      integer, intent(out) :: index(:)
      integer :: gap, moved, next, place

      index(1:n) = [(next, next = 1, n)]
      gap = n
      do while (gap > 1)
         gap = gap / 3 + 1
         do next = gap + 1, n
            moved = index(next)
            place = next
            do while (place > gap)
               if (key(index(place - gap)) <= key(moved)) exit
               index(place) = index(place - gap)
               place = place - gap
            end do
            index(place) = moved
         end do
      end do
   end subroutine da_trace_int_sort

end module da_tracing
