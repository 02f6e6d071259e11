"""How often `ranksight report` is right about recorded programs with a known ailment. It times real runs under Open
MPI, so it needs a quiet machine. Each miss is listed on standard error, with the command that repeats it.

$RANKSIGHT_FIRST_SEED picks the runs. Tune on seeds from 0, and keep the default ones for measuring.
"""

import hashlib
import json
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..ailing import Case, ailing, healthy
from ..harness import ROOT, Bench
from ..measure import BenchError, output_of, words
from ..table import Row, share

AILING_RUNS = 60
HEALTHY_RUNS = 50
MEASURING_SEEDS = 1_000_000
TOLERANCE = 0.25

# What a transfer or a write costs depends on the machine. A run of which the cure saves less than this is not ailing.
LEAST_SAVED = 0.08

SOURCE = ROOT / "bench" / "programs" / "ailments.c"

# A rank that waits yields its core, also where Open MPI counts a core for each.
LAUNCHER = ("mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "120",
            "--mca", "mpi_yield_when_idle", "1")


@dataclass(frozen=True)
class Recording:
    case: Case
    folder: Path
    command: str
    seconds: float
    saved: float  # by the cure

    def tell(self, what: str) -> None:
        print(f"bench: {self.case.ailment.name} on {self.case.pattern}: {what}\n"
              f"  kept in {self.folder}\n  made by {self.command}", file=sys.stderr)


@dataclass(frozen=True)
class Finding:
    kind: str
    saving: float  # seconds


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def compiled(bench: Bench) -> Path:
    """It is kept, since the recordings' source lines are read from it."""
    def make(folder: Path) -> None:
        output_of(["mpicc.openmpi", "-O1", "-g", SOURCE, "-lm", "-o", folder / "ailments"])

    name = f"ailments/program-{digest(SOURCE.with_name('patterns.h').read_text())}"
    return bench.kept(name, SOURCE, make).resolve() / "ailments"


def recorded(bench: Bench, program: Path, case: Case) -> Recording:
    def command(output: str, *more: str) -> list[str]:
        return words([*LAUNCHER, "-n", case.ranks, bench.program("ranksight").resolve(), "record", "-o", output, "--",
                      program, *case.arguments(), *more])

    def seconds_of(folder: Path, output: str, *more: str) -> float:
        return max(map(float, output_of(["env", "-C", folder, *command(output, *more)]).split()))

    def make(folder: Path) -> None:
        seconds = seconds_of(folder, "run")
        saved = seconds - seconds_of(folder, "cured", "cured") if case.ailment.kind else 0
        (folder / "times.json").write_text(json.dumps([seconds, saved]))

    name = f"ailments/{case.ailment.name}-{case.seed}-{digest(f'{program.parent.name} {case}')}"
    folder = bench.kept(name, SOURCE, make)
    seconds, saved = json.loads((folder / "times.json").read_text())
    return Recording(case, folder / "run", shlex.join(command("run")), seconds, saved)


def first_finding(bench: Bench, recording: Recording) -> Finding | None:
    report = json.loads(output_of([bench.program("ranksight"), "report", recording.folder, "--format=json"]))
    findings = (Finding(one["kind"], (one["saving_ns"] or 0) / 1e9) for one in report["findings"])
    return next((finding for finding in findings if finding.kind != "start_up"), None)


def judge_ailing(bench: Bench, recording: Recording) -> tuple[bool, bool]:
    """Whether the first finding has the right kind, and whether it has the right saving."""
    finding = first_finding(bench, recording) or Finding("nothing", 0)
    is_named = finding.kind == recording.case.ailment.kind
    is_priced = abs(finding.saving - recording.saved) <= TOLERANCE * recording.saved
    if not (is_named and is_priced):
        recording.tell(f"found {finding.kind} with a saving of {finding.saving:.3f} s; it is "
                       f"{recording.case.ailment.kind}, and the cure saves {recording.saved:.3f} s")
    return is_named, is_priced


def is_accused(bench: Bench, recording: Recording) -> bool:
    if finding := first_finding(bench, recording):
        recording.tell(f"found {finding.kind}")
    return finding is not None


def is_ailing(recording: Recording) -> bool:
    is_enough = recording.saved >= LEAST_SAVED * recording.seconds
    if not is_enough:
        recording.tell(f"left out, since the cure saves only {recording.saved:.3f} of {recording.seconds:.3f} s here")
    return is_enough


def run(bench: Bench) -> Iterator[Row]:
    first = int(os.environ.get("RANKSIGHT_FIRST_SEED", MEASURING_SEEDS))
    program = compiled(bench)
    ill = [recorded(bench, program, ailing(first + number)) for number in range(bench.scaled(AILING_RUNS))]
    well = [recorded(bench, program, healthy(first + number)) for number in range(bench.scaled(HEALTHY_RUNS))]
    outcomes = [judge_ailing(bench, recording) for recording in ill if is_ailing(recording)]
    if len(outcomes) < 0.9 * len(ill):
        raise BenchError(f"only {len(outcomes)} of {len(ill)} cures save time. Remove {program.parents[1]}, and run "
                         "it again on a quiet machine.")
    work = f"`ranksight report` of recorded programs, seeds from {first:,}"
    yield from share(f"{work}: the right kind first", [is_named for is_named, _ in outcomes], least=0.95)
    yield from share(f"{work}: healthy run with a finding", [is_accused(bench, one) for one in well], most=0.02)
    yield from share(f"{work}: saving within {TOLERANCE:.0%} of the measured cure",
                     [is_priced for _, is_priced in outcomes], least=0.9)
