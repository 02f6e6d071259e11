"""`ranksight report` on a folder of .json.gz, as PyTorch's traces come, beside only unpacking them."""

import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..measure import Command, output_of
from ..table import MEGABYTE, Row, no_slower

RANKS = 8
GENERATOR = ROOT / "bench" / "generate_chrome.py"


def packed_job(bench: Bench, events: int) -> Path:
    def make(folder: Path) -> None:
        plain = folder / "plain.json"
        (folder / "answer").write_text(
            output_of([sys.executable, GENERATOR, "--style", "pytorch", "--events", events, plain]))
        (folder / "job").mkdir()
        for rank in range(RANKS):
            own = plain.read_bytes().replace(b'"rank": 0', b'"rank": %d' % rank, 1)
            (folder / "job" / f"rank{rank}.json.gz").write_bytes(gzip.compress(own, 6))
        plain.unlink()

    return bench.kept(f"packed-{events}", GENERATOR, make)


def run(bench: Bench) -> Iterator[Row]:
    folder = packed_job(bench, bench.scaled(200_000))
    files = sorted((folder / "job").iterdir())
    calls = RANKS * sum(count for count, _ in json.loads((folder / "answer").read_text()).values())
    with tempfile.TemporaryDirectory() as cache:
        command: Command = ["sh", "-c", 'rm -rf "$0" && exec "$@" --cache "$0"', Path(cache, "cache"),
                            bench.program("ranksight"), "report", folder / "job", "--quiet"]
        answer = json.loads(output_of([*command, "--format=json"]))["run"]
        expect_equal("report of a packed job", {"ranks": answer["ranks"], "calls": answer["calls"]},
                     {"ranks": RANKS, "calls": calls})
        ours, theirs = bench.measure(command, ["sh", "-c", 'exec gzip -dc "$@" >/dev/null', "sh", *files])
    size = sum(file.stat().st_size for file in files) / MEGABYTE
    work = f"`ranksight report`, {calls:,} calls in {RANKS} .json.gz ({size:.0f} MB)"
    yield no_slower(work, ours, "`gzip -dc`", theirs, at_most=1, clock="CPU")
