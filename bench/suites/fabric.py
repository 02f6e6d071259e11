"""The reports of a fabric test beside the Perl script, and `ranksight-fabric` beside a plain MPI loop."""

import json
import os
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..measure import Command, output_of
from ..table import MEGABYTE, Row, faster, no_slower


def checked_test(bench: Bench, nodes: int) -> Path:
    generator = bench.shared_file("formats/mpigraph/make_mpigraph.py")

    def make(folder: Path) -> None:
        output_of([sys.executable, generator, folder / "test.out", "--nodes", nodes, "--seed", 1, "--slow-node", 37])

    path = bench.kept(f"fabric-{nodes}", generator, make) / "test.out"
    findings = json.loads(output_of([bench.program("ranksight"), "report", path, "--format=json"]))["findings"]
    expect_equal(f"report of {nodes} nodes", {one["kind"]: one["hosts"] for one in findings}, {"slow_node": ["node38"]})
    return path


def report_rows(bench: Bench) -> Iterator[Row]:
    nodes = max(64, bench.scaled(1024))
    small, large = checked_test(bench, nodes), checked_test(bench, 4 * nodes)
    script: Command = ["perl", "-I", bench.shared / "originals", bench.shared_file("originals/crunch_mpiGraph"), small]
    pages: list[Command] = [[bench.program("ranksight"), "report", path, "--html", path.with_suffix(".html")]
                            for path in (small, large)]
    old, crunch, page, large_page = bench.measure(script, [bench.program("crunch_mpiGraph"), small], *pages)
    for name, cost in (("`crunch_mpiGraph`", crunch), ("`ranksight report --html`", page)):
        yield faster(f"{name}, {nodes:,} nodes", cost, "the Perl script", old, at_least=60)
        yield Row("the same", "the Perl script", f"{cost.peak / MEGABYTE:.0f} MB peak", f"{old.peak / MEGABYTE:.0f} MB",
                  f"{cost.peak / old.peak:.2f}x", "at most 0.1x", cost.peak <= old.peak / 10)
    yield no_slower(f"`ranksight report --html`, {4 * nodes:,} nodes", large_page, f"{nodes:,} nodes", page, at_most=20)


def bandwidth_rows(bench: Bench) -> Iterator[Row]:
    source = ROOT / "bench" / "programs" / "window_loop.c"
    build: Command = [bench.mpi("mpicc"), "-O2", source, "-o"]
    loop = bench.kept("window-loop", source, lambda folder: output_of([*build, folder / "loop"]))

    def bandwidth(program: Path, load: tuple[int, int, int]) -> float:
        text = output_of([bench.mpi("mpiexec"), "-n", 2, program, *load])
        return min(map(float, re.findall(r"(?:Send|Recv) avg\t(\S+)", text)))

    for load in ((16384, 2000, 50), (1048576, 100, 10)):
        programs = (bench.program("ranksight-fabric"), loop / "loop")
        rounds = [[bandwidth(program, load) for program in programs] for _ in range(bench.runs)]
        ours, theirs = (statistics.median(both[side] for both in rounds) for side in (0, 1))
        work = f"`ranksight-fabric {' '.join(map(str, load))}`, 2 ranks"
        yield Row(work, "a plain windowed loop", f"{ours:,.0f} MiB/s",
                  f"{theirs:,.0f} MiB/s", f"{ours / theirs:.0%}", "at least 95%", ours >= 0.95 * theirs)


def run(bench: Bench) -> Iterator[Row]:
    yield from report_rows(bench)
    if len(os.sched_getaffinity(0)) > 1:
        yield from bandwidth_rows(bench)
