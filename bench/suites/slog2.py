"""`ranksight profile` on one run as SLOG-2 and as CLOG-2, in drawables per CPU second."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..measure import Command, output_of
from ..table import Row

DRAWABLES_PER_STEP = 5
NANOSECONDS_PER_CALL = {"step": 95_000, "compute": 50_000, "MPI_Send": 10_000, "MPI_Recv": 20_000}
TARGET_MILLIONS = 15


def logs(bench: Bench, ranks: int, steps: int) -> Path:
    """A folder with run.slog2 and run.clog2."""
    return bench.kept(
        f"mpe-{ranks}x{steps}",
        ROOT / "bench" / "generate_mpe.cpp",
        lambda folder: output_of([bench.baseline("generate_mpe"), folder, ranks, steps]),
    )


def run(bench: Bench) -> Iterator[Row]:
    ranks, steps = 16, bench.scaled(62_500)
    calls = ranks * steps
    drawables = calls * DRAWABLES_PER_STEP
    folder = logs(bench, ranks, steps)
    for label, name in (("SLOG-2", "run.slog2"), ("CLOG-2", "run.clog2")):
        command: Command = [bench.program("ranksight"), "profile", folder / name]
        rows = json.loads(output_of([*command, "--format", "json"]))["rows"]
        expect_equal(
            f"profile of {label}",
            {row["name"]: (row["calls"], row["inclusive_ns"]) for row in rows},
            {function: (calls, calls * each) for function, each in NANOSECONDS_PER_CALL.items()},
        )
        (cost,) = bench.measure(command)
        millions = drawables / cost.cpu / 1e6
        yield Row(
            work=f"`ranksight profile`, {drawables:,} {label} drawables",
            baseline="",
            measured=f"{cost.cpu:.3f} s CPU",
            baseline_measured="",
            ratio=f"{millions:.1f} M a CPU second",
            target=f"at least {TARGET_MILLIONS} M",
            met=millions >= TARGET_MILLIONS,
        )
