! As call_cost.c, through the binding that has most frames between the program and MPI.
program call_cost
  use mpi_f08
  use iso_fortran_env, only: error_unit
  implicit none
  double precision :: sent = 0, got, start, least = 1
  integer :: batch, round
  call MPI_Init()
  do batch = 1, 300
    start = MPI_Wtime()
    do round = 1, 200
      call MPI_Sendrecv(sent, 1, MPI_DOUBLE_PRECISION, 0, 0, got, 1, MPI_DOUBLE_PRECISION, 0, 0, &
                        MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end do
    least = min(least, (MPI_Wtime() - start) / 200)
  end do
  write (error_unit, '(a, f0.1)') 'fortran=', 1d9 * least
  call MPI_Finalize()
end program
