! What da_tracing takes from WRFDA.
module da_control
   implicit none
   integer :: comm, myproc, trace_pe = 0, trace_max_depth = 30, trace_repeat_head = 10, trace_repeat_body = 10
   logical :: trace_all_pes = .false., trace_memory = .true., trace_csv = .true., use_html = .true.
   character(len=100) :: documentation_url = "docs"
   namelist /options/ trace_pe, trace_max_depth, trace_repeat_head, trace_repeat_body, trace_all_pes, trace_memory, &
      trace_csv, use_html
end module da_control
