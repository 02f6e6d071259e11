"""`ranksight-mpi` as processes are added."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of, words
from ..table import MEGABYTE, Row, faster
from .otf2 import RECORDS_PER_STEP, checked_profile

RANKS = 256
STATISTICS = re.compile(r"sent (\d+) bytes in \d+ messages, and used (\d+) KiB")


def team(bench: Bench, processes: int, cache: Path, *arguments: str | Path) -> Command:
    """Each run starts with an empty cache, and has memory enough to spill nothing."""
    return ["sh", "-c", 'rm -rf "$0" && exec "$@" --cache "$0"', cache, bench.mpi("mpiexec"), "-n", processes,
            bench.program("ranksight-mpi"), *arguments, "--jobs=1", "--memory=64G"]


def sent_and_peak(command: Command) -> tuple[int, int]:
    """The bytes that all processes sent, and the highest peak of memory among them."""
    said = subprocess.run(words(["env", "RANKSIGHT_MPI_STATISTICS=1", *command]), stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, check=True).stderr
    sent, peaks = zip(*((int(bytes_), 1024 * int(kib)) for bytes_, kib in STATISTICS.findall(said)))
    return sum(sent), max(peaks)


def run(bench: Bench) -> Iterator[Row]:
    steps = bench.scaled(7000)
    records = RECORDS_PER_STEP * RANKS * steps
    _, anchor = checked_profile(bench, RANKS, steps)
    with tempfile.TemporaryDirectory() as folder:
        for command in ("profile", "report"):
            work = f"`ranksight-mpi {command}`, {records:,} OTF2 records of {RANKS} ranks"
            one, two, eight = (team(bench, count, Path(folder, "cache"), command, anchor) for count in (1, 2, 8))
            right = output_of([bench.program("ranksight"), command, anchor])
            expect_equal(work, {"two": output_of(two), "eight": output_of(eight)}, {"two": right, "eight": right})
            of_one, of_two = bench.measure(one, two)
            yield faster(f"{work}, 2 processes", of_two, "1 process", of_one, at_least=1.7)
        (_, whole), (sent, part) = sent_and_peak(one), sent_and_peak(eight)
    yield Row(f"{work}, the largest of 8 processes", "1 process", f"{part / MEGABYTE:.0f} MB peak",
              f"{whole / MEGABYTE:.0f} MB peak", f"{part / whole:.2f}x the memory", "at most 0.25x", 4 * part <= whole)
    yield Row(f"{work}, 8 processes", "", f"{sent / records:.2f} bytes sent for each record", "", "", "", True)
