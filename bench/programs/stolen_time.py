"""Prints the share of a thread's time in which it is interrupted, while it spins 30 calls deep for two seconds."""

from time import perf_counter


def interrupted(depth: int) -> float:
    if depth > 0:
        return interrupted(depth - 1)
    lost, last = 0.0, perf_counter()
    end = last + 2
    while last < end:
        gap = perf_counter() - last
        lost += gap if 1e-6 < gap < 1e-3 else 0  # a longer gap is another process's turn
        last += gap
    return lost / 2


print(interrupted(30))
