"""`ranksight profile` beside the least work that any reader on libotf2 does."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import Row, memory, no_slower

RECORDS_PER_STEP = 18
SLOW_RANK = 17


def compiled(bench: Bench, name: str) -> Path:
    source = bench.shared_file(f"formats/otf2/{name}.c")

    def make(folder: Path) -> None:
        output_of(["cc", "-O2", source, "-lopen-trace-format2", "-o", folder / name])

    return bench.kept(name, source, make) / name


def archive(bench: Bench, ranks: int, steps: int) -> Path:
    """Its anchor file."""
    generator = compiled(bench, "make_otf2_trace")

    def make(folder: Path) -> None:
        (folder / "expected.json").write_text(output_of([generator, folder / "archive", ranks, steps, SLOW_RANK]))

    return bench.kept(f"otf2-{ranks}x{steps}", generator, make) / "archive" / "traces.otf2"


def checked_profile(bench: Bench, ranks: int, steps: int) -> tuple[Command, Path]:
    """The command, once it has given the generator's own sums, and the archive's anchor file."""
    anchor = archive(bench, ranks, steps)
    command: Command = [bench.program("ranksight"), "profile", anchor]
    rows = json.loads(output_of([*command, "--format", "json"]))["rows"]
    inclusive = json.loads((anchor.parents[1] / "expected.json").read_text())["inclusive_s"]
    expect_equal(
        f"profile of {ranks} ranks",
        {row["name"]: (row["calls"], row["inclusive_ns"]) for row in rows},
        {name: (ranks * steps, round(seconds * 1e9)) for name, seconds in inclusive.items()},
    )
    return command, anchor


def label(ranks: int, steps: int) -> str:
    return f"`ranksight profile`, {RECORDS_PER_STEP * ranks * steps:,} OTF2 records of {ranks:,} ranks"


def run(bench: Bench) -> Iterator[Row]:
    ranks, steps = 64, bench.scaled(7000)
    profile, anchor = checked_profile(bench, ranks, steps)
    cost, floor = bench.measure(profile, [compiled(bench, "read_floor"), anchor, "local"])
    yield no_slower(label(ranks, steps), cost, "`read_floor.c`", floor, at_most=1.3)

    ranks, steps = 4096, bench.scaled(110)
    profile, _ = checked_profile(bench, ranks, steps)
    (cost,) = bench.measure(profile)
    yield memory(label(ranks, steps), cost, under_mb=200)
