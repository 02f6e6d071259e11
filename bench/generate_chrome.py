"""Writes a Chrome trace of any size, and prints each function's calls and inclusive nanoseconds as JSON.

One second of events is made at random and then repeated, with other leading digits in its timestamps.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SECOND = "@"
PLAIN_STEP = (("step", 0, 100), ("halo", 1, 20), ("pack", 2, 5), ("MPI_Sendrecv", 8, 10), ("solve", 22, 60),
              ("stencil", 23, 40), ("norm", 65, 10), ("MPI_Allreduce", 85, 14))


@dataclass(frozen=True)
class Call:
    category: str
    name: str
    pid: int
    tid: int
    begin: int  # nanoseconds within the second
    length: int

    def times(self) -> tuple[str, str]:
        return f"{SECOND}{self.begin / 1000:010.3f}", f"{self.length / 1000:.3f}"


def plain_calls(chance: random.Random) -> list[Call]:
    """64 ranks, each in time order."""
    calls = []
    for step in range(40):
        for rank in range(64):
            unit = chance.randrange(500, 900)
            calls += [Call("app", name, rank, 0, 100_000 * step + unit * at, unit * size)
                      for name, at, size in PLAIN_STEP]
    return calls


def pytorch_calls(chance: random.Random) -> list[Call]:
    """Two threads and a stream. Two events in five begin before the one written last on their thread."""
    calls = []
    for step in range(4000):
        at, unit, tid = 200_000 * step, chance.randrange(500, 1900), chance.choice((30802, 30859))
        kind = chance.randrange(200)
        calls += [
            Call("cuda_runtime", "cudaLaunchKernel", 30802, tid, at + 20 * unit, 9 * unit),
            Call("cpu_op", f"aten::operator_{kind}", 30802, tid, at + 10 * unit, 40 * unit),
            Call("cpu_op", f"autograd::engine::evaluate_function: Backward{kind % 40}", 30802, tid, at, 90 * unit),
            Call("cpu_op", "aten::empty_strided", 30802, tid, at + 60 * unit, 5 * unit),
            Call("kernel", f"void at::native::elementwise_kernel<128, {kind}>(int)", 0, 7, at + 35 * unit, 60 * unit),
        ]
    return calls


def plain_text(call: Call, _: int) -> str:
    ts, dur = call.times()
    return (f'{{"ph":"X","cat":"{call.category}","name":"{call.name}","pid":{call.pid},"tid":{call.tid},'
            f'"ts":{ts},"dur":{dur}}}')


def pytorch_text(call: Call, number: int) -> str:
    ts, dur = call.times()
    return (f'  {{\n    "ph": "X", "cat": "{call.category}", "name": "{call.name}", "pid": {call.pid}, '
            f'"tid": {call.tid},\n    "ts": {ts}, "dur": {dur},\n    "args": {{\n      "External id": {number},'
            f'"Record function id": 0, "Input type": ["float"], "Input Dims": [[64, 9352]], "Ev Idx": {number}\n'
            "    }\n  }")


def write(path: Path, like_pytorch: bool, events: int) -> dict[str, tuple[int, int]]:
    calls = (pytorch_calls if like_pytorch else plain_calls)(random.Random(1))
    text_of = pytorch_text if like_pytorch else plain_text
    block = ",\n".join(text_of(call, number) for number, call in enumerate(calls)).encode().split(SECOND.encode())
    repeats, first = max(1, round(events / len(calls))), 7_355_920 if like_pytorch else 1
    with path.open("wb") as out:
        out.write(b'{"distributedInfo": {"rank": 0}, "baseTimeNanoseconds": 1790857026000000000, '
                  if like_pytorch else b"{")
        for repeat in range(repeats):
            out.write(b",\n" if repeat else b'"traceEvents": [\n')
            out.write(str(first + repeat).encode().join(block))
        out.write(b"\n]}\n")
    counts, lengths = Counter[str](), Counter[str]()
    for call in calls:
        counts[call.name] += repeats
        lengths[call.name] += repeats * call.length
    return {name: (counts[name], lengths[name]) for name in counts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--style", choices=("plain", "pytorch"), default="plain")
    parser.add_argument("--events", type=int, required=True)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    print(json.dumps(write(options.out, options.style == "pytorch", options.events)))


if __name__ == "__main__":
    main()
