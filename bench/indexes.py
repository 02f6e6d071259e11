"""What the suites of the index share."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .harness import Bench, expect_equal
from .measure import Command, output_of
from .table import Clock, Row


@dataclass(frozen=True)
class FrameTime:
    """A line of bench/frame_times.cpp."""

    kind: str
    detail: str
    cells: int
    first_ns: int
    engine_ns: int
    sampler_ns: int


@contextmanager
def scratch(bench: Bench) -> Iterator[Path]:
    """For indexes, which are too large for a /tmp that is in memory, and are not kept: they depend on the product."""
    bench.data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=bench.data, prefix="indexes-") as folder:
        yield Path(folder)


def index_command(bench: Bench, source: Path, index: Path) -> Command:
    return [bench.program("ranksight"), "index", source, "-o", index, "--cache", index.parent]


def expect_records(bench: Bench, index: Path, records: int) -> None:
    info = json.loads(output_of([bench.program("ranksight"), "info", index, "--format", "json"]))
    expect_equal("info", {"samples": info["samples"]}, {"samples": records})


def frame_times(bench: Bench, index: Path, *marks: str) -> list[FrameTime]:
    """The first is the plain frame of the whole run. The program checks the cells that it times."""
    output = output_of([bench.baseline("frame_times"), index, index.parent, 3 * bench.runs, *marks])
    return [FrameTime(**json.loads(line)) for line in output.splitlines()]


def worst_zoom(frames: list[FrameTime]) -> FrameTime:
    zooms = [frame for frame in frames if frame.kind == "zoom"]
    return max(zooms, key=lambda frame: frame.engine_ns / frame.sampler_ns)


def compared(
    work: str, ours_ns: float, baseline: str, theirs_ns: float, *, at_most: float | None = None, clock: Clock = "wall"
) -> Row:
    """Without `at_most`, a figure that has no target."""
    ratio = ours_ns / theirs_ns
    text = f"{1 / ratio:.1f}x as fast" if ratio < 0.5 else f"{ratio:.2f}x the time"
    if at_most is None:
        target = "none"
    else:
        target = f"at least {1 / at_most:g}x" if at_most < 1 else f"at most {at_most:g}x"
    met = at_most is None or ratio <= at_most
    ours, theirs = (f"{time / 1e6:,.1f} ms {clock}" for time in (ours_ns, theirs_ns))
    return Row(work, baseline, ours, theirs, text, target, met)
