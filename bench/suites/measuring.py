"""What the timers and the recorder cost, beside the cycle counter and EZTrace."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..indexes import scratch
from ..measure import Command, output_of
from ..table import Row

CALLS_PER_TURN = 4


def ratio_row(work: str, ours: float, baseline: str, theirs: float, unit: str, at_most: float) -> Row:
    return Row(work, baseline, f"{ours:.1f} {unit}", f"{theirs:.1f} {unit}", f"{ours / theirs:.2f}x",
               f"at most {at_most:.2g}x", ours <= at_most * theirs)


def timer_rows(bench: Bench, folder: Path) -> Iterator[Row]:
    library = bench.build.resolve() / "lib"
    output_of(["c++", "-O2", ROOT / "bench" / "programs" / "timer_cost.cpp", f"-I{ROOT}/include", f"-L{library}",
               f"-Wl,-rpath,{library}", "-lranksight", "-o", folder / "timer_cost"])
    times = defaultdict(list)
    for line in output_of(["env", f"RANKSIGHT_OUTPUT={folder}/timers", folder / "timer_cost"]).splitlines():
        label, names, time = line.split()
        times[label, int(names)].append(float(time))
    rows = json.loads(output_of([bench.program("ranksight"), "profile", folder / "timers", "--format=json"]))["rows"]
    expect_equal("timers", {"calls": sum(row["calls"] for row in rows)}, {"calls": 4 * 5 * 2_000_000})
    for label, kind, at_most in (("scope", "a C++ scope", 1.5), ("string", "a name as a string", 2)):
        for count in (2, 1000):
            ours, theirs = statistics.median(times[label, count]), statistics.median(times["counter", count])
            work = f"enter and exit of {kind}, {count:,} names"
            yield ratio_row(work, ours, "two counter reads", theirs, "ns", at_most)


def loop_figure(name: str, command: Command) -> float:
    """One of those that call_loop.c prints."""
    return float(output_of(["mpiexec.openmpi", "--allow-run-as-root", "-n", 1, *command]).split(name)[1].split()[0])


def recorder_rows(bench: Bench, folder: Path, loop: Path) -> Iterator[Row]:
    turns = bench.scaled(250_000)
    times = defaultdict(list)
    for number in range(bench.runs):
        tools: dict[str, Command] = {
            "bare": [],
            "ours": [bench.program("ranksight"), "record", "-o", folder / f"ours{number}", "--"],
            "theirs": ["eztrace", "-t", "openmpi", "-o", folder / f"theirs{number}"],
        }
        for name, tool in tools.items():
            times[name].append(loop_figure("call_ns", [*tool, loop, turns]))
    info = json.loads(output_of([bench.program("ranksight"), "info", folder / "ours0", "--format=json"]))
    expect_equal("the recording", {"calls": info["calls"]}, {"calls": CALLS_PER_TURN * turns + 2})
    bare, ours, theirs = (statistics.median(times[name]) for name in tools)
    yield ratio_row("time added to an MPI call", ours - bare, "EZTrace", theirs - bare, "ns", 1 / 5)
    sizes = [sum(path.stat().st_size for path in (folder / name).rglob("*")) / CALLS_PER_TURN / turns
             for name in ("ours0", "theirs0")]
    yield ratio_row("size of a recorded MPI call", sizes[0], "EZTrace", sizes[1], "bytes", 1 / 3)


def poll_row(bench: Bench, folder: Path, loop: Path) -> Row:
    def poll_ns(*tool: str | Path) -> float:
        return loop_figure("poll_ns", [*tool, loop, 1, bench.scaled(10_000_000)])

    turns = [(poll_ns(bench.program("ranksight"), "record", "-o", folder / f"polls{number}", "--"), poll_ns())
             for number in range(bench.runs)]
    ours, bare = (statistics.median(times) for times in zip(*turns))
    return Row("a recorded poll that finds nothing", "without the recorder", f"{ours:.1f} ns", f"{bare:.1f} ns",
               f"{ours / bare:.2f}x", "", True)


def run(bench: Bench) -> Iterator[Row]:
    with scratch(bench) as folder:
        yield from timer_rows(bench, folder)
        loop = folder / "loop"  # on Open MPI, for which Debian builds EZTrace
        output_of(["mpicc.openmpi", "-O2", ROOT / "bench" / "programs" / "call_loop.c", "-o", loop])
        yield from recorder_rows(bench, folder, loop)
        yield poll_row(bench, folder, loop)
