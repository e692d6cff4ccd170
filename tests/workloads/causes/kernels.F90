! kernels NAME: as kernels.c. -DMENDED applies the remedies that change the source.

module loops
  implicit none
  integer, parameter :: length = 1024, columns = 64
contains
  function total(n, x, y)
    integer :: n, i
    real(8) :: total, x(n), y(n)
    total = 0
#ifdef MENDED
    !$omp simd reduction(+:total)
#endif
    do i = 1, n ! the loop of total
      total = total + x(i) * y(i)
    end do
  end function

  subroutine chain(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 2, n ! the loop of chain
      y(i) = y(i - 1) * 0.5d0 + x(i)
    end do
  end subroutine

  subroutine waves(n, x, y)
    integer :: n, i
    real(8) :: x(n), y(n)
    do i = 1, n ! the loop of waves
      y(i) = exp(x(i))
    end do
  end subroutine

  subroutine shifts(n, m, x)
    integer :: n, m, i, k
    real(8) :: x(:, :), first
    do i = 1, n
#ifdef MENDED
      do k = 1, m / 2
        first = x(k, i)
        x(k, i) = x(m + 1 - k, i)
        x(m + 1 - k, i) = first
      end do
#else
      x(1:m, i) = x(m:1:-1, i) ! the line of shifts
#endif
    end do
  end subroutine

  subroutine slices(n, x)
    integer :: n, i
    real(8) :: x(:, :)
    external consume
    do i = 1, n
#ifdef MENDED
      x(i, 1) = x(i, 1) + 1
#else
      call consume(x(i, :)) ! the line of slices
#endif
    end do
  end subroutine

  subroutine grid(n, x, y)
    integer :: n, i, k
    real(8) :: x(n, columns), y(n, columns)
#ifdef MENDED
    !$omp parallel do num_threads(1)
#else
    !$omp parallel do num_threads(1) collapse(2)
#endif
    do k = 1, columns
      do i = 1, n ! the loop of grid
        y(i, k) = ((x(i, k) * 0.5d0 + 1) * x(i, k) + 2) / x(i, k)
      end do
    end do
  end subroutine

  subroutine bounds(n, x, y)
    integer :: n, i
    real(8), contiguous :: x(:), y(:)
    do i = 2, n
      y(i) = x(i) + x(i - 1)
    end do
  end subroutine
end module

subroutine consume(x)
  real(8) :: x(*)
  x(1) = x(1) + 1
end subroutine

program kernels
  use loops
  character(16) :: name
  real(8) :: a(length), b(length), square(8, 8), now
  real(8) :: heights(length / 4, columns) = 1.5d0, results(length / 4, columns)
  integer, volatile :: n = length, m = 8
  integer :: repeat, rounds = 0
  call get_command_argument(1, name)
  a = 1.5d0
  b = 0
  square = 1
  now = 0
  do while (now < 0.3d0)
    do repeat = 1, 2000
      select case (name(1:2))
      case ("to")
        b(1) = total(n, a, b) * 1d-9
      case ("ch")
        call chain(n, a, b)
      case ("wa")
        call waves(n, a, b)
      case ("sh")
        call shifts(m, m, square)
      case ("sl")
        call slices(m, square)
      case ("gr")
        if (mod(repeat, 16) == 0) call grid(n / 4, heights, results)
      case ("bo")
        call bounds(n, a, b)
      end select
    end do
    rounds = rounds + 1
    call cpu_time(now)
  end do
  print *, b(5) + square(1, 1), rounds
end program
