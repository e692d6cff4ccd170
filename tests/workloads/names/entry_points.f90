! Procedures that do their work through an ENTRY. entry_calls.F90 calls them.
module tides
contains
  subroutine rise(x)
    real(8) :: x
    x = x + 1
    return
    entry fall(x)
    do i = 1, 8000000
      x = 1/(x + 3)
    end do
  end subroutine
end module

subroutine start(x)
  real(8) :: x
  x = x + 1
  entry carry_on(x)
  do i = 1, 8000000
    x = 1/(x + 2)
  end do
end subroutine
