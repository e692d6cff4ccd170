"""The calls of patterns.c. Python loads MPI late, and out of other libraries' sight."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
out, got, more = (array("d", [0] * 1000) for _ in range(3))
out[0] = rank + 1

left, right = (rank - 1) % size, (rank + 1) % size
for _ in range(5):
    MPI.Request.Waitall([world.Irecv([got, 100, MPI.DOUBLE], left, 0),
                         world.Irecv([more, 10, MPI.DOUBLE], right, 1),
                         world.Isend([out, 100, MPI.DOUBLE], right, 0),
                         world.Isend([out, 10, MPI.DOUBLE], left, 1)])

places = [20 * other for other in range(size)]
world.Alltoallv([out, [rank + 2 * other for other in range(size)], places, MPI.DOUBLE],
                [got, [other + 2 * rank for other in range(size)], places, MPI.DOUBLE])

half = world.Split(rank % 2, -rank)
if rank >= 2:
    half.Send([out, 7, MPI.DOUBLE], 1)
else:
    half.Recv([got, 7, MPI.DOUBLE], 0)
half.Allreduce(MPI.IN_PLACE, [out, 3, MPI.DOUBLE])
half.Bcast([out, 50, MPI.DOUBLE])
half.Free()

for _ in range(rank or 6):
    if rank:
        world.Send([out, 2, MPI.DOUBLE], 0, 2)
    else:
        world.Recv([got, 2, MPI.DOUBLE], MPI.ANY_SOURCE, 2)
if not rank:
    print(f"{out[0]:.0f}")
