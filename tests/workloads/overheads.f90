! An automatic array, which goes on the heap without -fstack-arrays, and a dynamic schedule.
! Usage: overheads KERNEL. A line that ends in "of KERNEL" is the one to be named.
module kernels
  implicit none
contains
  subroutine smooth(x, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: x(n)
    x = x(n:1:-1) * 0.5d0 + 1 ! of temporary
  end subroutine

  ! Two iterations do much, so that the region has samples of its own, and with them a row.
  subroutine dynamic(x)
    real(8), intent(inout) :: x(64)
    integer :: i, j
    !$omp parallel do schedule(monotonic: dynamic) ! of dynamic
    do i = 1, 2000000
      do j = 1, merge(500000, 0, mod(i, 1000000) == 0); x(i / 1000000) = sqrt(x(i / 1000000) + 1); end do
    end do
  end subroutine
end module

program overheads
  use kernels
  implicit none
  character(16) :: kernel
  real(8) :: x(64), seconds
  integer :: step
  x = 1
  call get_command_argument(1, kernel)
  if (kernel == 'dynamic') then
    seconds = 0
    do while (seconds < 0.5)
      call dynamic(x)
      call cpu_time(seconds)
    end do
  else
    do step = 1, 40000000
      call smooth(x, 2 + command_argument_count())
    end do
  end if
  print *, x(1)
end program
