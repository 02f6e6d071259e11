"""Whether an index of a billion records answers as fast as a small one. It needs 21 GB of disk."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench
from ..indexes import compared, expect_records, index_command, scratch
from ..measure import cost_of, output_of
from ..table import Row, memory
from .hpctoolkit import database


def slow_frame(bench: Bench, index: Path) -> int:
    """The 99th percentile of the workload in which that is highest."""
    answer = output_of([bench.program("ranksight"), "replay", index, "--format", "json", "--cache", index.parent])
    return max(int(workload["p99_ns"]) for workload in json.loads(answer)["workloads"])


def run(bench: Bench) -> Iterator[Row]:
    sizes = small, large, huge = [max(3000, bench.scaled(10**power)) for power in (6, 8, 9)]
    with scratch(bench) as folder:
        indexes = {records: folder / f"{records}.rsight" for records in sizes}
        for records, index in indexes.items():
            cost = cost_of(index_command(bench, database(bench, 1000, records), index))
            expect_records(bench, index, records)
        yield memory(f"one index of {huge:,} records, in {cost.wall:.0f} s", cost, under_mb=2000)

        rounds = [[slow_frame(bench, indexes[records]) for records in (huge, large)] for _ in range(bench.runs)]
        ours, theirs = (statistics.median(both[side] for both in rounds) for side in (0, 1))
        work = f"the 99th percentile frame of `ranksight replay`, {huge:,} records"
        yield compared(work, ours, f"of {large:,}", theirs, at_most=1.5)

        program = bench.program("ranksight")
        cost, floor = bench.measure([program, "info", indexes[huge]], [program, "info", indexes[small]])
        work = f"`ranksight info`, index of {huge:,} records"
        yield compared(work, cost.wall * 1e9, f"of {small:,}", floor.wall * 1e9, at_most=2)
