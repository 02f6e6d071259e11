"""ranksight beside the tools that a user would pick instead, on a real trace of CloverLeaf by Score-P.

PIPIT_PYTHON names a Python that has the package pipit. Holistic Trace Analysis has the suite hta.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..indexes import compared, scratch
from ..measure import BenchError, Command, output_of
from ..table import MEGABYTE, Row

CALL = re.compile(r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*)" <', re.MULTILINE)

PAJE_EVENTS = {
    "DefineContainerType": ("Alias", "Type", "Name"),
    "DefineStateType": ("Alias", "Type", "Name"),
    "CreateContainer": ("Time", "Alias", "Type", "Container", "Name"),
    "PushState": ("Time", "Type", "Container", "Value"),
    "PopState": ("Time", "Type", "Container"),
}


def paje_lines(calls: list[tuple[str, str, str, str]]) -> Iterator[str]:
    """Debian's ViTE reads no OTF2, so it gets the same calls in its own format. Its unit of time is any."""
    for number, (event, fields) in enumerate(PAJE_EVENTS.items()):
        yield f"%EventDef Paje{event} {number}"
        yield from (f"% {field} {'date' if field == 'Time' else 'string'}" for field in fields)
        yield "%EndEventDef"
    yield from ("0 Thread 0 Thread", "1 Call Thread Call")
    yield from (f"2 0 t{lane} Thread 0 t{lane}" for lane in sorted({lane for _, lane, _, _ in calls}))
    for kind, lane, ticks, name in calls:
        time = (int(ticks) - int(calls[0][2])) / 1e9
        yield f'3 {time:.9f} Call t{lane} "{name}"' if kind == "ENTER" else f"4 {time:.9f} Call t{lane}"


def beside(bench: Bench, ours: Command, peer: str, theirs: Command) -> Row:
    own, other = bench.measure([bench.program("ranksight"), *ours], theirs)
    return compared(f"`ranksight {ours[0]}`, in {own.peak / MEGABYTE:.0f} MB", own.wall * 1e9,
                    f"{peer}, in {other.peak / MEGABYTE:.0f} MB", other.wall * 1e9)


def beside_vite(bench: Bench, anchor: Path, calls: list[tuple[str, str, str, str]], folder: Path) -> Row:
    (folder / "run.trace").write_text("\n".join(paje_lines(calls)) + "\n")
    picture = folder / "vite.svg"
    vite: Command = ["env", "QT_QPA_PLATFORM=offscreen", "vite", "-f", folder / "run.trace", "-e", picture]
    output_of(vite)
    if not picture.exists() or "<rect" not in picture.read_text():
        raise BenchError("ViTE drew no calls.")
    version = output_of(["dpkg-query", "--show", "--showformat=${Version}", "vite"])
    return beside(bench, ["frame", anchor, "-o", folder / "ours.png"], f"ViTE {version}, to SVG", vite)


def run(bench: Bench) -> Iterator[Row]:
    anchor = bench.shared_file("cases/public/scorep_cloverleaf/traces.otf2")
    right: dict[str, object] = {
        "calls": json.loads(output_of([bench.program("ranksight"), "info", anchor, "--format=json"]))["calls"]}

    calls = CALL.findall(output_of(["otf2-print", anchor]))
    expect_equal("otf2-print", {"calls": sum(kind == "ENTER" for kind, *_ in calls)}, right)
    version = output_of(["otf2-print", "--version"]).split()[-1]
    yield beside(bench, ["report", anchor], f"otf2-print {version}", ["otf2-print", anchor])

    if python := os.environ.get("PIPIT_PYTHON"):
        pipit: Command = [python, ROOT / "bench" / "pipit_profile.py", anchor.parent]
        found, version = output_of(pipit).split()[-2:]
        peer = f"Pipit {version}, a flat profile of {found} of the {right['calls']} calls"  # it leaves out the GPUs'
        yield beside(bench, ["profile", anchor], peer, pipit)
    else:
        print("bench: suite peers leaves out Pipit, since PIPIT_PYTHON names no Python that has it", file=sys.stderr)

    if shutil.which("vite"):
        with scratch(bench) as folder:
            yield beside_vite(bench, anchor, calls, folder)
    else:
        print("bench: suite peers leaves out ViTE, which is not installed", file=sys.stderr)
