"""`ranksight profile` beside one simdjson thread that keeps nothing, and on a file far larger than its memory."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..measure import BenchError, Command, output_of
from ..table import MEGABYTE, Row, memory, no_slower

GIBIBYTE = 2**30


@dataclass(frozen=True)
class Trace:
    path: Path
    sums: dict[str, object]  # calls and inclusive nanoseconds by name
    events: int

    def label(self, style: str) -> str:
        return f"`ranksight profile`, {self.events:,} {style} events ({self.path.stat().st_size / MEGABYTE:,.0f} MB)"


def generated(bench: Bench, name: str, generator: Path, *arguments: str | int) -> tuple[Path, str]:
    """The trace, and what the generator printed."""

    def make(folder: Path) -> None:
        (folder / "answer").write_text(output_of([sys.executable, generator, *arguments, folder / "trace.json"]))

    folder = bench.kept(name, generator, make)
    return folder / "trace.json", (folder / "answer").read_text()


def stencil_trace(bench: Bench, events: int) -> Trace:
    generator = bench.shared_file("formats/chrome/make_chrome_trace.py")
    path, printed = generated(bench, f"chrome-{events}", generator, "--ranks", 64, "--events", events, "--seed", 1)
    answer = json.loads(printed)
    sums = {name: (row["calls"], round(row["inclusive_s"] * 1e9)) for name, row in answer["names"].items()}
    return Trace(path, dict(sums), answer["states"])


def repeating_trace(bench: Bench, style: str, events: int) -> Trace:
    generator = ROOT / "bench" / "generate_chrome.py"
    path, printed = generated(bench, f"chrome-{style}-{events}", generator, "--style", style, "--events", events)
    sums = json.loads(printed)
    return Trace(path, {name: tuple(row) for name, row in sums.items()}, sum(calls for calls, _ in sums.values()))


def checked_profile(bench: Bench, trace: Trace, *options: str) -> Command:
    command: Command = [bench.program("ranksight"), "profile", trace.path, *options]
    rows = json.loads(output_of([*command, "--format", "json"]))["rows"]
    got: dict[str, object] = {row["name"]: (row["calls"], row["inclusive_ns"]) for row in rows}
    expect_equal(f"profile of {trace.path}", got, trace.sums)
    return command


def beside_simdjson(bench: Bench, trace: Trace, style: str) -> Row:
    baseline: Command = [bench.baseline("simdjson_floor"), trace.path]
    if int(output_of(baseline).split()[0]) < trace.events:
        raise BenchError(f"The baseline misses events of {trace.path}.")
    cost, floor = bench.measure(checked_profile(bench, trace), baseline)
    return no_slower(trace.label(style), cost, "simdjson, one thread", floor, at_most=1.5)


def run(bench: Bench) -> Iterator[Row]:
    small = stencil_trace(bench, bench.scaled(4_000_000))
    yield beside_simdjson(bench, small, "Chrome")
    yield beside_simdjson(bench, repeating_trace(bench, "pytorch", bench.scaled(4_000_000)), "PyTorch-like")

    large = repeating_trace(bench, "plain", bench.scaled(58_000_000))
    costs = bench.measure(checked_profile(bench, large, "--memory", "1G"), checked_profile(bench, small))
    rate, usual = (trace.path.stat().st_size / MEGABYTE / cost.wall for trace, cost in zip((large, small), costs))
    work = f"{large.label('Chrome')}, `--memory 1G`"
    yield Row(work, f"{small.events:,} events", f"{rate:.0f} MB/s", f"{usual:.0f} MB/s",
              f"{rate / usual:.2f}x the rate", "at least 0.7x", rate >= 0.7 * usual)
    yield memory(work, costs[0], under_mb=GIBIBYTE // MEGABYTE)
