! The calls of patterns.c. -DF08 and -DMODULE choose a binding other than mpif.h.
module patterns
#if defined(F08)
  use mpi_f08
#define COMMUNICATOR type(MPI_Comm)
#define REQUEST type(MPI_Request)
#else
#define COMMUNICATOR integer
#define REQUEST integer
#endif
#if defined(MODULE)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: rank, ranks, error
  double precision, asynchronous :: sent(1000) = 0, got(1000)
contains
  subroutine halo()
    REQUEST :: requests(4)
    integer :: step, left, right
    left = mod(rank + ranks - 1, ranks)
    right = mod(rank + 1, ranks)
    do step = 1, 5
      call MPI_Irecv(got, 100, MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, requests(1), error)
      call MPI_Irecv(got(101), 10, MPI_DOUBLE_PRECISION, right, 1, MPI_COMM_WORLD, requests(2), error)
      call MPI_Isend(sent, 100, MPI_DOUBLE_PRECISION, right, 0, MPI_COMM_WORLD, requests(3), error)
      call MPI_Isend(sent, 10, MPI_DOUBLE_PRECISION, left, 1, MPI_COMM_WORLD, requests(4), error)
      call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, error)
    end do
  end subroutine

  subroutine transpose()
    integer :: counts(4), received(4), places(4), other
    do other = 0, ranks - 1
      counts(other + 1) = rank + 2 * other
      received(other + 1) = other + 2 * rank
      places(other + 1) = 20 * other
    end do
    call MPI_Alltoallv(sent, counts, places, MPI_DOUBLE_PRECISION, got, received, places, &
                       MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
  end subroutine

  subroutine halves()
    COMMUNICATOR :: half
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), -rank, half, error)
    if (rank >= 2) then
      call MPI_Send(sent, 7, MPI_DOUBLE_PRECISION, 1, 0, half, error)
    else
      call MPI_Recv(got, 7, MPI_DOUBLE_PRECISION, 0, 0, half, MPI_STATUS_IGNORE, error)
    end if
    call MPI_Allreduce(MPI_IN_PLACE, sent, 3, MPI_DOUBLE_PRECISION, MPI_SUM, half, error)
    call MPI_Bcast(sent, 50, MPI_DOUBLE_PRECISION, 0, half, error)
    call MPI_Comm_free(half, error)
  end subroutine

  subroutine farm()
    integer :: task
    do task = 1, merge(rank, 6, rank > 0)
      if (rank > 0) then
        call MPI_Send(sent, 2, MPI_DOUBLE_PRECISION, 0, 2, MPI_COMM_WORLD, error)
      else
        call MPI_Recv(got, 2, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &
                      MPI_STATUS_IGNORE, error)
      end if
    end do
  end subroutine
end module

program main
  use patterns
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  sent(1) = rank + 1
  call halo()
  call transpose()
  call halves()
  call farm()
  if (rank == 0) print '(i0)', nint(sent(1))
  call MPI_Finalize(error)
end program
