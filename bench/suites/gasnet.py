"""gasnet_trace beside the Perl script that it replaces, and beside itself on larger and more varied traces."""

import csv
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..measure import Command, output_of
from ..table import MEGABYTE, Row, faster, memory, no_slower

NODES = 16
SITES = 50_000
TRANSFER_TYPES = ("LOCAL", "GLOBAL")
BARRIER_TYPES = ("WAIT", "NOTIFYWAIT")  # the script has no SINGLE


@dataclass(frozen=True)
class Trace:
    label: str
    folder: Path

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("trace*"))


def generate(bench: Bench, name: str, generator: Path, size: int, *options: str | int) -> Path:
    """In `options`, {} stands for the folder, which is returned."""

    def make(folder: Path) -> None:
        own = [str(option).format(folder) for option in options]
        output_of([sys.executable, generator, "--bytes", size, "--nodes", NODES, "--seed", 1, *own])

    return bench.kept(f"gasnet-{name}-{size}", generator, make)


def stencil_trace(bench: Bench, megabytes: int, *, split: bool = False) -> Trace:
    size = bench.scaled(megabytes * MEGABYTE)
    generator = bench.shared_file("formats/gasnet/make_gasnet_trace.py")
    name, out, files = ("split", "{}/trace-%", f"{NODES} files") if split else ("whole", "{}/trace", "one file")
    folder = generate(bench, name, generator, size, "--sums", "{}/sums.tsv", out)
    return Trace(f"{size / MEGABYTE:g} MB in {files}", folder)


def varied_trace(bench: Bench, megabytes: int) -> Trace:
    size, sites = bench.scaled(megabytes * MEGABYTE), bench.scaled(SITES)
    generator = ROOT / "bench" / "generate_gasnet_sites.py"
    folder = generate(bench, f"{sites}-sites", generator, size, "--sites", sites, "{}/trace")
    return Trace(f"{size / MEGABYTE:g} MB with {sites:,} source lines", folder)


def report_rows(text: str) -> Iterator[tuple[str, list[str]]]:
    """A key such as "GET 33 LOCAL", and the figures. File names are left out, because the script cuts them."""
    report = ""
    for fields in map(str.split, text.splitlines()):
        if fields[1:] == ["REPORT:"]:
            report = fields[0]
        elif len(fields) > 3 and fields[2] in TRANSFER_TYPES + BARRIER_TYPES:
            yield f"{report} {fields[1]} {fields[2]}", fields[3:]


def figures(text: str) -> dict[str, object]:
    """Of barriers only the calls: the last digit of the script's times depends on its hash order."""
    found = defaultdict(list)
    for key, values in report_rows(text):
        found[key].append(values if key.endswith(TRANSFER_TYPES) else values[-1:])
    return {key: sorted(rows) for key, rows in found.items()}


def ours(bench: Bench, trace: Trace) -> Command:
    return [bench.program("gasnet_trace"), *trace.files()]


def script(bench: Bench, trace: Trace) -> Command:
    return ["perl", bench.shared_file("originals/gasnet_trace.pl"), *trace.files()]


def check_against_script(bench: Bench, trace: Trace) -> None:
    got, right = output_of(ours(bench, trace)), output_of(script(bench, trace))
    expect_equal(f"gasnet_trace on {trace.label}", figures(got), figures(right))


def check_against_sums(bench: Bench, trace: Trace) -> None:
    """For a trace too large for the script: the counts of gets and puts, as the generator made them."""
    rows = report_rows(output_of(ours(bench, trace)))
    got: dict[str, object] = {key: values[-1] for key, values in rows if key.endswith(TRANSFER_TYPES)}
    with (trace.folder / "sums.tsv").open() as sums:
        right: dict[str, object] = {
            f"{row['report']} {row['site'].rpartition(':')[2]} {row['type']}": row["events"]
            for row in csv.DictReader(sums, delimiter="\t")
            if row["type"] in TRANSFER_TYPES
        }
    expect_equal(f"gasnet_trace on {trace.label}", got, right)


def run(bench: Bench) -> Iterator[Row]:
    whole = stencil_trace(bench, 200)
    for trace in (whole, stencil_trace(bench, 200, split=True)):
        check_against_script(bench, trace)
        cost, perl = bench.measure(ours(bench, trace), script(bench, trace))
        work = f"`gasnet_trace`, {trace.label}"
        yield faster(work, cost, "`gasnet_trace.pl`", perl, at_least=60)
        yield faster(work, cost, "`gasnet_trace.pl`", perl, at_least=40, clock="CPU")
        yield memory(work, cost, under_mb=100)

    large = stencil_trace(bench, 2000)
    check_against_sums(bench, large)
    cost, base = bench.measure(ours(bench, large), ours(bench, whole))
    yield no_slower(f"`gasnet_trace`, {large.label}", cost, f"itself on {whole.label}", base, at_most=11)
    yield memory(f"`gasnet_trace`, {large.label}", cost, under_mb=100)

    varied = varied_trace(bench, 200)
    check_against_script(bench, varied)
    cost, base = bench.measure(ours(bench, varied), ours(bench, whole))
    yield no_slower(f"`gasnet_trace`, {varied.label}", cost, "itself on 13 source lines", base, at_most=2)
