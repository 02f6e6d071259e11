module physics
  implicit none
contains
  subroutine radiation(x)
    real(8), intent(inout) :: x
    real :: start, now
    integer :: i
    call cpu_time(start)
    do
      do i = 1, 30000000  ! long, for the reason given in burn.h
        x = x * 1.0000001d0 + 1d-9
      end do
      call cpu_time(now)
      if (now - start > 0.3) exit
    end do
  end subroutine

  subroutine write_history(x)
    real(8), intent(in) :: x
    open(10, file='history.txt')
    write(10, *) x
    close(10)
  end subroutine
end module

program model
  use physics
  real(8) :: x = 1
  call radiation(x)
  call write_history(x)
end program
