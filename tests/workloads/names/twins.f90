! Two procedures with identical code. The second does the work.
module fields
contains
  subroutine density(n, x)
    real(8) :: x
    do i = 1, n
      x = 1/(x + 2)
    end do
  end subroutine

  subroutine pressure(n, x)
    real(8) :: x
    do i = 1, n
      x = 1/(x + 2)
    end do
  end subroutine
end module

program twins
  use fields
  real(8) :: x = 1
  integer, volatile :: none = 0, many = 15000000
  call density(none, x)
  call pressure(many, x)
  print *, x
end program
