"""What the recorder's defaults cost real jobs, and how well samples agree with timers."""

import json
import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench
from ..indexes import scratch
from ..measure import Command, output_of
from ..table import Row

PROGRAMS = ROOT / "bench" / "programs"
PYTHON = "/usr/bin/python3"  # the one that has Debian's mpi4py
LAUNCH: Command = ["mpiexec.openmpi", "--allow-run-as-root", "-n"]


def in_turns(bench: Bench, folder: Path, command: Command, pattern: str, runs: int) -> list[tuple[float, float]]:
    """The figures that the command prints without and with the recorder. Each goes first in half of the pairs."""
    record: Command = [bench.program("ranksight"), "record", "--quiet", "-o", folder / "run", "--"]
    pairs = []
    for turn in range(runs):
        shutil.rmtree(folder / "run", ignore_errors=True)
        figures = {recorded: float(re.findall(pattern, output_of([*(record if recorded else []), *command]))[0])
                   for recorded in (turn % 2, 1 - turn % 2)}
        pairs.append((figures[0], figures[1]))
    return pairs


def job_rows(bench: Bench, folder: Path) -> Iterator[Row]:
    jobs: dict[str, Command] = {"LAMMPS": ["lmp", "-in", PROGRAMS / "in.melt", "-log", "none"],
                                "a Python job": [PYTHON, PROGRAMS / "smoothing.py"]}
    for name, job in jobs.items():
        pairs = in_turns(bench, folder, [*LAUNCH, 2, *job], r"Loop time of ([\d.]+)", 3 * bench.runs)
        plain, recorded = (statistics.median(times) for times in zip(*pairs))
        ratios = statistics.quantiles([ours / theirs for theirs, ours in pairs])
        yield Row(f"{name} on two ranks, recorded", "the plain run", f"{recorded:.3f} s", f"{plain:.3f} s",
                  f"{ratios[1]:.3f}x (quartiles {ratios[0]:.3f} and {ratios[2]:.3f})", "at most 1.02x",
                  ratios[1] <= 1.02)


def stolen_rows(bench: Bench, folder: Path) -> Iterator[Row]:
    output_of(["cc", "-O2", PROGRAMS / "stolen_time.c", "-o", folder / "stolen"])
    programs: dict[str, Command] = {"C": [folder / "stolen"], "Python": [PYTHON, PROGRAMS / "stolen_time.py"]}
    for name, program in programs.items():
        pairs = in_turns(bench, folder, program, r"[\d.]+", bench.runs)
        plain, recorded = statistics.median(one for one, _ in pairs), statistics.median(one for _, one in pairs)
        yield Row(f"time taken from a thread of {name}, 30 calls deep", "the system's own interruptions",
                  f"{recorded:.2%}", f"{plain:.2%}", f"{recorded - plain:.2%} more", "at most 2%",
                  recorded - plain <= 0.02)


def share_rows(bench: Bench, folder: Path) -> Iterator[Row]:
    library = bench.build.resolve() / "lib"
    timers: Command = ["-DTIMED", f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-lranksight"]
    shares = []
    for name, options in (("sampled", []), ("timed", timers)):
        output_of(["mpicc.openmpi", "-O2", "-g", PROGRAMS / "shares.c", *options, "-lm", "-o", folder / "shares"])
        output_of([*LAUNCH, 1, bench.program("ranksight"), "record", "--quiet", "-o", folder / name, "--",
                   folder / "shares"])
        rows = json.loads(output_of([bench.program("ranksight"), "profile", folder / name, "--format=json"]))["rows"]
        shares.append({row["name"]: row["inclusive_ns"] / 1e10 for row in rows})
    for function in ("forces", "neighbours", "output"):
        sampled, timed = (share[function] for share in shares)
        yield Row(f"share of `{function}` in ten seconds, by samples", "timers", f"{sampled:.1%}", f"{timed:.1%}",
                  f"{100 * abs(sampled - timed):.1f} points off", "at most 2 points", abs(sampled - timed) <= 0.02)


def run(bench: Bench) -> Iterator[Row]:
    with scratch(bench) as folder:
        yield from stolen_rows(bench, folder)
        yield from share_rows(bench, folder)
        yield from job_rows(bench, folder)
