"""`ranksight-mpi` on eight hosts that are network namespaces. It needs root, iproute2 and Open MPI."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..indexes import scratch
from ..measure import BenchError, Command, output_of, words
from ..table import MEGABYTE, Row
from . import chrome
from .mpi import RANKS, STATISTICS
from .otf2 import archive

HOSTS = 8
PATIENCE = 5


def on_hosts(bench: Bench, hosts: int, *arguments: str | Path, first: str = ":") -> subprocess.CompletedProcess[str]:
    """Each host runs the shell's line `first`, and then the program, which sees no process of another host."""
    program = shlex.join(words([bench.baseline("ranksight-openmpi").resolve(), *arguments, "--jobs=1", "--memory=64G"]))
    command: Command = [sys.executable, bench.shared_file("cluster/run"), "--hosts", hosts, "--mbit", 10_000, "--",
                        "env", "RANKSIGHT_MPI_STATISTICS=1", f"RANKSIGHT_MPI_PATIENCE={PATIENCE}", "sh", "-c",
                        f"{first}; exec unshare --pid --fork --kill-child --mount-proc {program}"]
    return subprocess.run(words(command), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)


def same_report(bench: Bench, what: str, trace: Path, folder: Path) -> Row:
    right = output_of([bench.program("ranksight"), "report", trace, "--format=json"])
    peaks = []
    for hosts in (HOSTS, 1):
        done = on_hosts(bench, hosts, "report", trace, "--format=json", "--cache", folder / f"cache-{what}-{hosts}")
        if done.returncode != 0:
            raise BenchError(f"the report on {hosts} hosts failed:\n{done.stderr}")
        expect_equal(f"the report on {hosts} hosts", {what: done.stdout}, {what: right})
        peaks.append(max(1024 * int(kib) for _, kib in STATISTICS.findall(done.stderr)))
    part, whole = peaks
    return Row(f"the same report of {what} on {HOSTS} hosts, each", "1 process", f"{part / MEGABYTE:.0f} MB peak",
               f"{whole / MEGABYTE:.0f} MB peak", f"{part / whole:.2f}x the memory",
               "at most 0.25x", 4 * part <= whole)


def lost_host(bench: Bench, trace: Path, folder: Path) -> Row:
    """The fourth host's link goes down once the index has been begun. It comes back after the job has been given up,
    since Open MPI's launcher itself waits for a host that it cannot reach."""
    folder.mkdir()
    cut = (f'until [ -n "$(ls -A {shlex.quote(str(folder))})" ]; do sleep 0.1; done; '
           f"ip link set eth0 down; sleep {2 * PATIENCE}; ip link set eth0 up")
    done = on_hosts(bench, HOSTS, "index", trace, "-o", folder / "run.rsight", "--cache", folder.parent,
                    first=f'if [ "$(hostname)" = node04 ]; then setsid -f sh -c {shlex.quote(cut)} >/dev/null 2>&1; fi')
    is_told = done.returncode != 0 and "on the host node04" in done.stderr and not list(folder.iterdir())
    return Row("a host that loses its network", "", f"status {done.returncode}", "", "",
               "it is named, and no file is left", is_told)


def run(bench: Bench) -> Iterator[Row]:
    if os.geteuid() != 0:
        print("bench: suite hosts measures nothing, since only root can make its hosts", file=sys.stderr)
        return
    trace = archive(bench, RANKS, bench.scaled(7000))
    with scratch(bench) as folder:
        yield same_report(bench, "OTF2", trace, folder)
        events = chrome.stencil_trace(bench, bench.scaled(4_000_000)).path
        yield same_report(bench, "one Chrome file", events, folder)
        yield lost_host(bench, trace, folder / "out")
