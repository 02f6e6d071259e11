"""Whether --memory holds on the shapes of trace that strain it, and what that costs."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..indexes import scratch
from ..measure import Command, cost_of, output_of
from ..table import MEGABYTE, Row
from .all_to_all import trace_of
from .frames import hard_database
from .otf2 import archive
from .packed import packed_job


def within_limit(bench: Bench, work: str, output: Path, *arguments: str | Path, mebibytes: int = 64) -> Row:
    costs, sums = [], []
    for limit in ("64G", f"{mebibytes}M"):
        command: Command = [bench.program("ranksight"), *arguments, "-o", output, f"--memory={limit}"]
        costs.append(cost_of(command))
        with output.open("rb") as written:
            sums.append(hashlib.file_digest(written, "sha256").hexdigest())
        output.unlink()
    expect_equal(work, {"output": sums[1]}, {"output": sums[0]})
    free, tight = (f"{cost.peak / MEGABYTE:.0f} MB peak, {cost.wall:.1f} s" for cost in costs)
    ratio = costs[1].peak / mebibytes / 2**20
    return Row(f"`{arguments[0]} --memory {mebibytes}M`, {work}", "with room", tight, free, f"{ratio:.2f}x the limit",
               "at most 1.25x", ratio <= 1.25)


def recorded_pair(bench: Bench, steps: int) -> Path:
    source = ROOT / "bench" / "programs" / "tagged_pair.c"

    def record(folder: Path) -> None:
        output_of([bench.mpi("mpicc"), "-O2", "-g", source, "-o", folder / "pair"])
        output_of([bench.program("ranksight"), "record", "-o", folder / "run", "--max-size=1G", "--quiet", "--",
                   bench.mpi("mpiexec"), "-n", 2, folder / "pair", steps])

    return bench.kept(f"pair-{steps}", source, record) / "run"


def run(bench: Bench) -> Iterator[Row]:
    cases = {
        "an all-to-all of 1,000 ranks": (trace_of(bench, round(bench.scaled(10**6) ** 0.5)), ("report", "matrix")),
        "8 M OTF2 records": (archive(bench, 64, bench.scaled(7000)), ("report", "index", "export")),
        "a recording of 3 M messages": (recorded_pair(bench, bench.scaled(1_500_000)), ("report", "index")),
        "4,096 ranks": (archive(bench, 4096, bench.scaled(136)), ("report",)),
        "1.6 M calls like PyTorch's": (packed_job(bench, bench.scaled(200_000)) / "job", ("report", "index")),
        "100,000 ranks": (hard_database(bench, "many lanes"), ("index", "frame", "profile")),
    }
    with scratch(bench) as folder:
        for work, (trace, commands) in cases.items():
            for command in commands:
                options = ["--to", "chrome"] if command == "export" else []
                yield within_limit(bench, work, folder / "output", command, trace, *options)
        yield within_limit(bench, "a million call paths", folder / "output", "report",
                           hard_database(bench, "large call tree"), mebibytes=256)
