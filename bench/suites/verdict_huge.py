"""`ranksight report` on a billion records, once. It needs 40 GB of disk."""

import json
import tempfile
from collections.abc import Iterator

from ..harness import Bench, expect_equal
from ..indexes import compared, scratch
from ..measure import cost_of
from ..table import MEGABYTE, Row, memory
from .otf2 import RECORDS_PER_STEP, SLOW_RANK, archive
from .verdict import checked_report, label

RANKS = 4096
DEFAULT_MEMORY = 2 * 2**30


def run(bench: Bench) -> Iterator[Row]:
    few, many = bench.scaled(136), bench.scaled(13_564)
    with tempfile.TemporaryDirectory() as cache:
        (small,) = bench.measure(checked_report(bench, cache, RANKS, few)[0])
    with scratch(bench) as folder:
        huge = cost_of([bench.program("ranksight"), "report", archive(bench, RANKS, many), "--format=json", "--top=1",
                        "--cache", folder, "-o", folder / "report.json"])
        first = json.loads((folder / "report.json").read_text())["findings"][0]
    expect_equal("the first finding", {"ranks": first["ranks"]}, {"ranks": [SLOW_RANK]})
    yield memory(f"{label(RANKS, many)}, in {huge.wall:.0f} s", huge, under_mb=DEFAULT_MEMORY // MEGABYTE)
    ours, theirs = (1e15 / (RECORDS_PER_STEP * RANKS * steps) for steps in (many, few))
    baseline = "a hundredth of the steps"
    yield compared("a million of its records", ours * huge.wall, baseline, theirs * small.wall, at_most=1.5)
    yield compared("the same", ours * huge.cpu, baseline, theirs * small.cpu, at_most=1.5, clock="CPU")
