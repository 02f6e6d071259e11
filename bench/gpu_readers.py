"""What is asked of the reader of a GPU profiler's file."""

import json
from collections.abc import Iterator
from pathlib import Path

from .harness import Bench, expect_equal
from .measure import BenchError, Command, output_of
from .table import MEGABYTE, Row, memory, no_slower

SMALL_MEMORY_MIB = 128

Sums = dict[str, tuple[int, int]]  # calls and inclusive nanoseconds by name


def beside_library(bench: Bench, path: Path, kind: str, sums: Sums, floor: str, library: str) -> Iterator[Row]:
    events = sum(calls for calls, _ in sums.values())
    profile: Command = [bench.program("ranksight"), "profile", path]
    small = ["--memory", f"{SMALL_MEMORY_MIB}M"]
    for command in (profile, [*profile, *small]):
        rows = json.loads(output_of([*command, "--format", "json"]))["rows"]
        expect_equal(f"profile of {path}", {row["name"]: (row["calls"], row["inclusive_ns"]) for row in rows}, {**sums})
    baseline: Command = [bench.baseline(floor), path]
    if int(output_of(baseline).split()[0]) != events:
        raise BenchError(f"The baseline misses events of {path}.")

    cost, least = bench.measure(profile, baseline)
    size = f"{events:,} {kind} events ({path.stat().st_size / MEGABYTE:,.0f} MB)"
    yield no_slower(f"`ranksight profile`, {size}", cost, library, least, at_most=2, clock="CPU")
    index: Command = [bench.program("ranksight"), "index", path, "-o", path.with_name("run.rsight")]
    for command, cost in zip(("profile", "index"), bench.measure([*profile, *small], [*index, *small])):
        yield memory(f"`ranksight {command} {' '.join(small)}`, {size}", cost,
                     under_mb=SMALL_MEMORY_MIB * 2**20 // MEGABYTE)
