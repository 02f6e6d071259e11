"""`ranksight-mpi` on one large file, which the processes read together."""

from collections.abc import Iterator

from ..harness import Bench, expect_equal
from ..indexes import scratch
from ..measure import output_of
from ..table import MEGABYTE, Row, faster
from . import all_to_all, chrome, gasnet, slog2
from .mpi import team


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
                of_one, of_two = bench.measure(one, two)
                yield faster(f"{work}, 2 processes", of_two, "1 process", of_one, at_least=1.7)
