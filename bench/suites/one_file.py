"""`ranksight-mpi` on one large file, which the processes read together."""

import shlex
from collections.abc import Iterator

from ..harness import Bench, expect_equal
from ..indexes import scratch
from ..measure import Command, output_of, words
from ..table import MEGABYTE, Row, faster
from . import all_to_all, chrome, gasnet, slog2
from .mpi import team


def at_once(first: Command, second: Command) -> Command:
    """Jobs that share nothing show what the machine's second core can give."""
    return ["sh", "-c", f"{shlex.join(words(first))} & {shlex.join(words(second))} && wait $!"]


def run(bench: Bench) -> Iterator[Row]:
    cases = {
        "Chrome": ("profile", chrome.stencil_trace(bench, bench.scaled(4_000_000)).path),
        "GASNet": ("sites", gasnet.stencil_trace(bench, 1000).files()[0]),
        "Paraver": ("matrix", all_to_all.trace_of(bench, round(bench.scaled(10**6) ** 0.5))),
        "SLOG-2": ("profile", slog2.logs(bench, 16, bench.scaled(250_000)) / "run.slog2"),
    }
    with scratch(bench) as folder:
        for name, (table, trace) in cases.items():
            for command in (table, "report"):
                work = f"`ranksight-mpi {command}`, one {name} file ({trace.stat().st_size / MEGABYTE:.0f} MB)"
                one, two = (team(bench, count, folder / "cache", command, trace) for count in (1, 2))
                expect_equal(work, {"output": output_of(two)}, {"output": output_of(one)})
                twins = at_once(one, team(bench, 1, folder / "other", command, trace))
                of_one, of_two, of_twins = bench.measure(one, two, twins)
                best = 2 * of_one.wall / of_twins.wall
                yield faster(f"{work}, 2 processes", of_two, f"1 process; two such jobs at once gain {best:.1f}x",
                             of_one, at_least=1.7)
