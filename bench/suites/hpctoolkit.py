"""`ranksight profile` beside a program that only reads the file."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import Row, no_slower


def database(bench: Bench, ranks: int, records: int) -> Path:
    """A kept legacy database with that many records in all. Its truth.json has the totals and the planted call."""
    generator = bench.shared_file("formats/hpctoolkit/make_hpctoolkit.py")

    def make(folder: Path) -> None:
        output_of([sys.executable, generator, "--ranks", ranks, "--records", records, "--seed", 1, folder])

    return bench.kept(f"hpctoolkit-{ranks}x{records}", generator, make)


def run(bench: Bench) -> Iterator[Row]:
    ranks = 1000
    records = max(3 * ranks, bench.scaled(10**8))
    folder = database(bench, ranks, records)
    profile: Command = [bench.program("ranksight"), "profile", folder]
    rows = json.loads(output_of([*profile, "--format", "json"]))["rows"]
    truth = json.loads((folder / "truth.json").read_text())
    for field in ("exclusive_ns", "inclusive_ns"):
        expect_equal(
            field,
            {row["name"]: row[field] for row in rows if row[field]},
            {name: time for name, time in truth[field].items() if time},
        )
    cost, floor = bench.measure(profile, ["wc", "-l", folder / "experiment.mt"])
    work = f"`ranksight profile`, {records:,} HPCToolkit records of {ranks:,} ranks"
    yield no_slower(work, cost, "`wc -l`", floor, at_most=2)
