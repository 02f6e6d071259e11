"""`ranksight report` beside the least work that any reader on libotf2 does, and as the input grows."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import MEGABYTE, Row, memory, no_slower
from .otf2 import RECORDS_PER_STEP, SLOW_RANK, checked_profile, compiled

SMALL_MEMORY = 128 * 2**20


def checked_report(bench: Bench, cache: str, ranks: int, steps: int, *options: str) -> tuple[Command, Path]:
    """The command, once it has named the slow rank, and the anchor file. Each run starts with an empty cache."""
    _, anchor = checked_profile(bench, ranks, steps)
    command: Command = ["sh", "-c", 'rm -rf "$0" && exec "$@" --cache "$0"', Path(cache, "cache"),
                        bench.program("ranksight"), "report", anchor, *options]
    findings = json.loads(output_of([*command, "--format=json", "--top=1"]))["findings"]
    accused = [(one["ranks"], one["function"]) for one in findings if one["kind"] == "slow_rank"]
    expect_equal(f"report of {ranks} ranks", {"accused": accused}, {"accused": [([SLOW_RANK], "compute")]})
    return command, anchor


def label(ranks: int, steps: int) -> str:
    return f"`ranksight report`, {RECORDS_PER_STEP * ranks * steps:,} OTF2 records of {ranks:,} ranks"


def run(bench: Bench) -> Iterator[Row]:
    ranks, steps = 64, bench.scaled(700)
    with tempfile.TemporaryDirectory() as cache:
        small, _ = checked_report(bench, cache, ranks, steps)
        long, anchor = checked_report(bench, cache, ranks, 10 * steps)
        wide, _ = checked_report(bench, cache, 10 * ranks, steps)
        tight, _ = checked_report(bench, cache, ranks, 10 * steps, f"--memory={SMALL_MEMORY}")
        floor: Command = [compiled(bench, "read_floor"), anchor, "local"]
        of_small, of_long, of_wide, of_tight, of_floor = bench.measure(small, long, wide, tight, floor)
    yield no_slower(label(ranks, 10 * steps), of_long, "`read_floor.c`", of_floor, at_most=2)
    yield no_slower(label(ranks, 10 * steps), of_long, "a tenth of the steps", of_small, at_most=12)
    yield no_slower(label(10 * ranks, steps), of_wide, "a tenth of the ranks", of_small, at_most=12)
    yield memory(f"{label(ranks, 10 * steps)}, `--memory {SMALL_MEMORY // 2**20}M`", of_tight,
                 under_mb=SMALL_MEMORY // MEGABYTE)
