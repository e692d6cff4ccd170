! Fortran with OpenMP, for matching across compilers. See regions.c for the marks.

#define BURN(seconds) call start(seconds, until); sink = 1; do while (more(until, sink)); do i = 1, 100000 + __LINE__; sink = sink * 0.5 + i; end do; end do

module hydro
  implicit none
  private :: hidden
  interface
    subroutine start(seconds, until) bind(c)
      real, value :: seconds
      real(8) :: until
    end subroutine
    logical function more(until, result) bind(c)
      real(8), value :: until
      real, value :: result
    end function
    module subroutine declared()
    end subroutine
  end interface
contains
  subroutine hidden() ! = hydro::hidden 0.1
    real(8) :: until
    integer :: i
    real :: sink
    BURN(0.1)
  end subroutine

  subroutine advect() ! = hydro::advect 0.05
    real(8) :: until
    integer :: i
    real :: sink
    !$omp parallel num_threads(2) private(until, i, sink) ! = hydro::advect omp 0.1
    BURN(0.05)
    !$omp end parallel
    ! Edits go here.
    !$omp parallel num_threads(2) private(until, i, sink) ! = hydro::advect omp 0.3
    BURN(0.15)
    !$omp end parallel
    BURN(0.05)
    call hidden()
    call contained()
  contains
    subroutine contained() ! = hydro::advect::contained 0.15
      real(8) :: until
      integer :: i
      real :: sink
      BURN(0.15)
    end subroutine
  end subroutine
end module

submodule (hydro) details
contains
  module subroutine declared() ! = hydro::declared 0.1
    real(8) :: until
    integer :: i
    real :: sink
    BURN(0.1)
    call detail()
  end subroutine

  subroutine detail() ! = hydro::detail 0.05
    real(8) :: until
    integer :: i
    real :: sink
    BURN(0.05)
  end subroutine
end submodule

subroutine outside() ! = outside 0.1
  use hydro
  real(8) :: until
  integer :: i
  real :: sink
  BURN(0.1)
end subroutine

program simulation ! = main 0.1
  use hydro
  real(8) :: until
  integer :: i
  real :: sink
  call advect()
  call declared()
  call outside()
  BURN(0.1)
end program
