"""`ranksight profile` beside protozero walking the same fields, and on a trace far larger than its memory."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import MEGABYTE, Row, memory, no_slower

BEGIN, END = 1, 2
FUNCTIONS = 50
LENGTH = 700  # of each innermost call
START = 10**14
CALL_ARGUMENTS = ["begin_ns", "end_ns", "delta_ns", "tid", "kind", "operation", "corr_id", "ancestor_id"]
KERNEL_ARGUMENTS = ["agent", "queue", "kernel_id", "Scratch_Size", "LDS_Block_Size", "workgroup_size", "grid_size"]


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= 128:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def packet(body: bytes, sequence: int = 1) -> bytes:
    return field(1, body + field(3, 1000) + field(10, sequence))


def event(time: int, body: bytes, sequence: int = 1) -> bytes:
    return packet(field(8, time) + field(13, 2) + field(11, body), sequence)


def preamble(sequence: int, more: bytes = b"") -> bytes:
    """A thread, with the track 10 + `sequence`, and its names."""
    tables = {1: ["hip_api", "kernel_dispatch", "app"], 2: [f"f{number}" for number in range(FUNCTIONS)],
              3: CALL_ARGUMENTS + KERNEL_ARGUMENTS}
    interned = b"".join(field(table, field(1, number) + field(2, text.encode()))
                        for table, texts in tables.items() for number, text in enumerate(texts, 1))
    thread = field(60, field(1, 10 + sequence) + field(4, field(1, 1) + field(2, sequence)))
    return packet(thread, sequence) + packet(field(13, 1) + field(12, interned) + more, sequence)


def like_rocprofv3(calls: int) -> Iterator[bytes]:
    """All runtime calls and then all kernels, each with a flow and its arguments."""
    yield preamble(1) + packet(field(60, field(1, 2**62) + field(2, b"STREAM [1]")))
    for category, track, names in ((1, 11, CALL_ARGUMENTS), (2, 2**62, CALL_ARGUMENTS + KERNEL_ARGUMENTS)):
        rest = b"".join(field(4, field(1, number) + field(3, START if number < 3 else 2))
                        for number in range(1, len(names) + 1))
        begins = [field(3, category) + field(9, BEGIN) + field(10, name + 1) + field(11, track) + rest + b"\xf9\x02"
                  for name in range(FUNCTIONS)]
        end = field(9, END) + field(11, track)
        for number in range(calls // 2):
            time = START + 1000 * number + 200 * category
            begin = begins[number % FUNCTIONS] + (number + 1).to_bytes(8, "little")
            yield event(time, begin) + event(time + LENGTH, end)


def like_the_sdk(calls: int) -> Iterator[bytes]:
    """Four threads take turns, each with a default track and a clock of increments."""
    clocks = field(1, field(1, 6) + field(2, START)) + field(1, field(1, 64) + field(2, START) + field(3, 1))
    turns = []
    for sequence in range(1, 5):
        yield preamble(sequence, field(6, clocks) + field(59, field(58, 64) + field(11, field(11, 10 + sequence))))
        turns.append(b"".join(event(300, field(3, 3) + field(9, BEGIN) + field(10, name + 1), sequence) +
                              event(LENGTH, field(9, END), sequence) for name in range(FUNCTIONS)))
    for turn in range(calls // FUNCTIONS):
        yield turns[turn % len(turns)]


def checked_profile(bench: Bench, style: Callable[[int], Iterator[bytes]], size: int) -> tuple[Path, Command, str]:
    """The trace, the command, and words for them."""
    calls = max(1, bench.scaled(size) // (2 * FUNCTIONS)) * 2 * FUNCTIONS

    def make(folder: Path) -> None:
        with (folder / "trace").open("wb") as file:
            file.writelines(style(calls))

    trace = bench.kept(f"perfetto-{style.__name__}-{calls}", Path(__file__), make) / "trace"
    command: Command = [bench.program("ranksight"), "profile", trace]
    rows = json.loads(output_of([*command, "--format", "json"]))["rows"]
    expect_equal(f"profile of {trace}", {row["name"]: (row["calls"], row["inclusive_ns"]) for row in rows},
                 {f"f{name}": (calls // FUNCTIONS, calls // FUNCTIONS * LENGTH) for name in range(FUNCTIONS)})
    shape = "rocprofv3's" if style is like_rocprofv3 else "the SDK's"
    megabytes = trace.stat().st_size / MEGABYTE
    return trace, command, f"`ranksight profile`, {calls:,} calls like {shape} ({megabytes:,.0f} MB)"


def run(bench: Bench) -> Iterator[Row]:
    for style, size in ((like_rocprofv3, 2_000_000), (like_the_sdk, 8_000_000)):
        trace, command, work = checked_profile(bench, style, size)
        cost, floor = bench.measure(command, [bench.baseline("protozero_floor"), trace])
        yield no_slower(work, cost, "protozero", floor, at_most=2, clock="CPU")
    _, command, work = checked_profile(bench, like_the_sdk, 40_000_000)
    yield memory(f"{work}, `--memory 256M`", bench.measure([*command, "--memory", "256M"])[0], under_mb=268)
