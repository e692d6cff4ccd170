"""ranks.py LIBRARY: every rank spends 0.1 s in plugin.c, and the first lists their hosts."""

import ctypes
import sys

from mpi4py import MPI

ctypes.CDLL(sys.argv[1]).plugin_work(ctypes.c_double(0.1))
names = MPI.COMM_WORLD.gather(MPI.Get_processor_name())
if names:
    print(" ".join(names))
