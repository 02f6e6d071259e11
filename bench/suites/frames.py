"""Frames beside a point sampler, and the index beside its input."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench, expect_equal
from ..indexes import compared, expect_records, frame_times, index_command, scratch, worst_zoom
from ..measure import cost_of, output_of
from ..table import Row, memory, no_slower
from .hpctoolkit import database

SAMPLER = "galloping point sampler"

# Ranks, records, contexts and pace, for bench/generate_hpctoolkit.cpp.
HARD_SHAPES = {
    "bursty": (1000, 3 * 10**7, 40, "bursty"),
    "many lanes": (100_000, 3 * 10**7, 40, "even"),
    "large call tree": (1000, 3 * 10**7, 10**6, "even"),
}


def size_row(work: str, index: Path, records: int, *, at_most: float | None = None) -> Row:
    size = index.stat().st_size / records
    target = "none" if at_most is None else f"at most {at_most:g} bytes"
    met = at_most is None or size <= at_most
    return Row(work, "the input", f"{size:.2f} bytes a record", "12 bytes a record", f"{size / 12:.2f}x", target, met)


def expect_planted_call(bench: Bench, folder: Path, index: Path) -> None:
    truth = json.loads((folder / "truth.json").read_text())
    planted = truth["planted"]
    options = ["--width", "2000", "--mark", planted["stack"][-1], "--format", "json", "--cache", str(index.parent)]
    frame = json.loads(output_of([bench.program("ranksight"), "frame", index, *options]))
    times = (planted["begin_ns"], planted["end_ns"] - 1)
    first, last = ((time - truth["begin_ns"] - frame["from_ns"]) // frame["cell_ns"] for time in times)
    marked = {str(row["first_lane"]): row["marked"] for row in frame["rows"] if row["marked"]}
    expect_equal("the marked cells", marked, {str(planted["rank"]): list(range(first, last + 1))})


def usual_rows(bench: Bench, index: Path) -> Iterator[Row]:
    records = max(3000, bench.scaled(10**8))
    folder = database(bench, 1000, records)
    build = [*index_command(bench, folder, index), "--memory", "256M"]
    output_of(build)
    expect_records(bench, index, records)
    expect_planted_call(bench, folder, index)

    cost, floor = bench.measure(build, ["wc", "-l", folder / "experiment.mt"])
    yield no_slower(f"`ranksight index`, {records:,} records of 1,000 ranks", cost, "`wc -l`", floor, at_most=8)
    yield compared("the same, in CPU time", cost.cpu * 1e9, "`wc -l`", floor.cpu * 1e9, clock="CPU")
    yield memory("the same, with `--memory 256M`", cost, under_mb=256)
    yield size_row("its size, zoom levels included", index, records, at_most=6)

    frames = frame_times(bench, index, "rare_fsync", "MPI_Isend")
    whole, worst = frames[0], worst_zoom(frames)
    work = f"whole-run frame, {whole.cells:,} cells by 1,000 ranks"
    yield compared(work, whole.engine_ns, SAMPLER, whole.sampler_ns, at_most=1 / 25)
    work = f"the worst zoom from 1x to 2^20x, which is {worst.detail}x"
    yield compared(work, worst.engine_ns, SAMPLER, worst.sampler_ns, at_most=2)
    for frame in frames:
        if frame.kind != "zoom":
            work = f"whole run with `--{frame.kind} {frame.detail}`, after a first of {frame.first_ns / 1e9:.2f} s"
            yield compared(work, frame.engine_ns, "the plain frame", whole.engine_ns, at_most=3)


def hard_shape(bench: Bench, name: str) -> tuple[int, int, int, str]:
    ranks, records, contexts, pace = HARD_SHAPES[name]
    return ranks, ranks * max(2, bench.scaled(records // ranks)), contexts, pace


def hard_database(bench: Bench, name: str) -> Path:
    ranks, records, contexts, pace = hard_shape(bench, name)
    return bench.kept(
        f"hpctoolkit-{pace}-{ranks}x{records}x{contexts}",
        ROOT / "bench" / "generate_hpctoolkit.cpp",
        lambda made: output_of([bench.baseline("generate_hpctoolkit"), made, ranks, records, contexts, pace]),
    )


def within(work: str, time_ns: int, *, most_ms: int) -> Row:
    return Row(work, "", f"{time_ns / 1e6:,.0f} ms wall", "", "", f"at most {most_ms:,} ms", time_ns <= most_ms * 10**6)


def hard_rows(bench: Bench, index: Path, name: str) -> Iterator[Row]:
    ranks, records, contexts, _ = hard_shape(bench, name)
    folder = hard_database(bench, name)
    floor = bench.measure(["wc", "-l", *sorted(folder.iterdir())])[0]
    cost = cost_of(index_command(bench, folder, index))
    expect_records(bench, index, records)
    work = f"{name}: one index of {records:,} records, {ranks:,} ranks and {contexts:,} contexts"
    yield compared(work, cost.cpu * 1e9, "`wc -l`", floor.cpu * 1e9, clock="CPU")
    yield memory(f"{name}: the same", cost, under_mb=2000)
    yield size_row(f"{name}: its size", index, records)

    frames = frame_times(bench, index)
    whole, worst = frames[0], worst_zoom(frames)
    work = f"{name}: whole-run frame of 1,000 rows, after a first of {whole.first_ns / 1e9:.2f} s"
    baseline = SAMPLER if ranks == 1000 else f"{SAMPLER}, of one lane a row"
    yield compared(work, whole.engine_ns, baseline, whole.sampler_ns)
    yield compared(f"{name}: the worst zoom, which is {worst.detail}x", worst.engine_ns, baseline, worst.sampler_ns)
    if name == "many lanes":
        yield within(f"{name}: the first frame", whole.first_ns, most_ms=1000)
        yield within(f"{name}: the slowest zoom", max(frame.engine_ns for frame in frames if frame.kind == "zoom"),
                     most_ms=100)


def run(bench: Bench) -> Iterator[Row]:
    with scratch(bench) as folder:
        yield from usual_rows(bench, folder / "run.rsight")
        for name in HARD_SHAPES:
            yield from hard_rows(bench, folder / "run.rsight", name)
