"""The Python package's table of calls, beside pandas reading the same from a CSV file."""

import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench
from ..measure import BenchError, output_of
from ..table import Row
from .chrome import stencil_trace

SCRIPT = """
import statistics, sys, time
sys.path.insert(0, sys.argv[1])
import pandas, ranksight

def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start

run = ranksight.open(sys.argv[2])
calls = run.calls()
calls.to_csv(sys.argv[3], index=False)
turns = [(seconds_for(run.calls), seconds_for(lambda: pandas.read_csv(sys.argv[3]))) for _ in range(int(sys.argv[4]))]
print(len(calls), *map(statistics.median, zip(*turns)))
"""


def run(bench: Bench) -> Iterator[Row]:
    trace = stencil_trace(bench, bench.scaled(10_000_000))
    table = trace.path.with_name("calls.csv")
    python = "/usr/bin/python3" if Path("/usr/bin/python3").exists() else sys.executable
    count, ours, theirs = map(float, output_of([python, "-c", SCRIPT, bench.build / "python", trace.path, table,
                                                bench.runs]).split())
    table.unlink()
    if count != trace.events:
        raise BenchError(f"`calls()` has {count:.0f} rows for the {trace.events} calls of {trace.path}.")
    yield Row(f"`run.calls()`, {trace.events:,} calls", "`pandas.read_csv`", f"{ours:.2f} s", f"{theirs:.2f} s",
              f"{theirs / ours:.1f}x as fast", "under 2 s", ours < 2)
