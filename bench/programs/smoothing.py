"""A Python job with NumPy, plain loops and messages. It prints the seconds of its main loop."""

import importlib
import time

numpy = importlib.import_module("numpy")
mpi = importlib.import_module("mpi4py.MPI")

world = mpi.COMM_WORLD
field, edge = numpy.random.rand(200_000), numpy.empty(1)
start = time.perf_counter()
for step in range(1500):
    field[1:-1] = (field[2:] + field[:-2]) / 2
    for cell in range(1, 3000):
        field[cell] = (field[cell - 1] + field[cell + 1]) / 2
    world.Sendrecv(field[-1:], (world.rank + 1) % world.size, recvbuf=edge, source=(world.rank - 1) % world.size)
    world.allreduce(float(field[0]))
print("Loop time of", time.perf_counter() - start)
