"""`ranksight report` as an all-to-all grows: every pair of ranks has messages of its own."""

import json
import tempfile
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import Row, no_slower

STEPS = 3
RUNNING, SENDING, WAITING = 1, 10, 8  # Paraver's states


def records_of(ranks: int) -> Iterator[str]:
    work, exchange = 1000, 10 * ranks
    step = work + 2 * exchange
    threads = ",".join(["1:1"] * ranks)
    yield f"#Paraver (01/01/2024 at 10:00):{STEPS * step}_ns:1({ranks}):1:{ranks}({threads}),0\n"
    places = [f"{rank}:1:{rank}:1" for rank in range(1, ranks + 1)]
    for begin in range(0, STEPS * step, step):
        edges = (begin, begin + work, begin + work + exchange, begin + step)
        for state, start, end in zip((RUNNING, SENDING, WAITING), edges, edges[1:]):
            yield from (f"1:{place}:{start}:{end}:{state}\n" for place in places)
        for sender, receiver in permutations(range(ranks), 2):
            sent = edges[1] + 10 * ((receiver - sender) % ranks)
            yield f"3:{places[sender]}:{sent}:{sent}:{places[receiver]}:{sent + exchange}:{sent + exchange}:64:0\n"


def trace_of(bench: Bench, ranks: int) -> Path:
    def make(folder: Path) -> None:
        with (folder / "trace.prv").open("w") as file:
            file.writelines(records_of(ranks))

    return bench.kept(f"all-to-all-{ranks}", Path(__file__), make) / "trace.prv"


def checked_report(bench: Bench, cache: str, ranks: int) -> Command:
    trace = trace_of(bench, ranks)
    command: Command = ["sh", "-c", 'rm -rf "$0" && exec "$@" --cache "$0"', Path(cache, "cache"),
                        bench.program("ranksight"), "report", trace, "--quiet"]
    messages = json.loads(output_of([*command, "--format=json", "--top=1"]))["run"]["messages"]
    expect_equal(f"report of {ranks} ranks", {"messages": messages}, {"messages": STEPS * ranks * (ranks - 1)})
    return command


def run(bench: Bench) -> Iterator[Row]:
    few, many = (round(bench.scaled(pairs) ** 0.5) for pairs in (10**5, 10**6))
    with tempfile.TemporaryDirectory() as cache:
        small, large = bench.measure(checked_report(bench, cache, few), checked_report(bench, cache, many))
    work = f"`ranksight report`, {STEPS * many * (many - 1):,} messages among {many:,} ranks"
    yield no_slower(work, large, "a tenth of the messages", small, at_most=12)
