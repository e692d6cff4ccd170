! Loops whose closing branches get other lines than their statements'.
module nests
  implicit none
contains
  subroutine stencil(a, b, n, m)
    integer :: n, m, i, j
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      do i = 2, n - 1 ! = stencil
        a(i, j) = 0.5d0 * (b(i - 1, j) + b(i + 1, j))
      end do
    end do
  end subroutine

  subroutine section(a, b, n, m)
    integer :: n, m, j
    real(8) :: a(n, m), b(n, m)
    do j = 1, m
      a(:, j) = a(:, j) * 0.5d0 + b(:, j) ! = section
    end do
  end subroutine

  subroutine shared(a, b, n, m)
    integer :: n, m, i, j
    real(8) :: a(n, m), b(n, m)
    !$omp parallel do
    do j = 1, m
      do i = 2, n - 1 ! = shared
        a(i, j) = 1 / b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use nests
  implicit none
  real(8) :: a(1000, 50) = 1, b(1000, 50) = 2, now = 0
  integer :: n
  n = 1000 - command_argument_count()
  do while (now < 0.3)
    call stencil(a, b, n, 50)
    call section(a, b, n, 50)
    call shared(a, b, n, 50)
    call cpu_time(now)
  end do
  print *, a(3, 3)
end program
