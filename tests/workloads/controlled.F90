! The same choice from Fortran, through the module that MPI_MODULE names.
module phases
contains
  subroutine set_up()
    call burn(0.15)
  end subroutine
  subroutine step()
    call burn(0.3)
  end subroutine
  subroutine burn(seconds)
    real :: seconds, began, now
    integer, volatile :: turn
    call cpu_time(began)
    do
      do turn = 1, 200000
      end do
      call cpu_time(now)
      if (now > began + seconds) exit
    end do
  end subroutine
end module

program controlled
  use MPI_MODULE
  use phases
  integer :: error
  call MPI_Init(error)
  call MPI_Pcontrol(0)
  call set_up()
  call MPI_Pcontrol(1)
  call step()
  call MPI_Pcontrol(0)
  call set_up()
  call MPI_Finalize(error)
end program
