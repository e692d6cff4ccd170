! A 100 MB automatic array.
recursive subroutine work(seconds)
  real(8), intent(in) :: seconds
  real(8), volatile :: field(12500000)
  real(8) :: start, now
  integer :: i
  call cpu_time(start)
  now = start
  do while (now - start < seconds)
    do i = 1, 400000
      field(1 + mod(i, 64)) = i
    end do
    call cpu_time(now)
  end do
end subroutine

program big_frame
  call work(0.3d0)
  print *, 'done'
end program
