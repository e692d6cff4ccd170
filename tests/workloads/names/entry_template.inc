subroutine NAME(x)
  real(8) :: x
  do i = 1, 8000000
    x = 1/(x + STEP)
  end do
end subroutine
