"""`ranksight profile` on flight recorder dumps, beside simdjson and Python's pickle, and the memory of `report`."""

import json
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from ..harness import Bench, expect_equal
from ..measure import Command, output_of
from ..table import Row, memory, no_slower

ENTRIES = 2000  # PyTorch's default
NAMES = ["nccl:_all_gather_base", "nccl:_reduce_scatter_base", "nccl:all_reduce", "nccl:all_to_all"]
LOAD_PICKLES = """import pickle, sys
print(sum(len(pickle.load(open(path, "rb"))["entries"]) for path in sys.argv[1:]))"""

Dump = dict[str, object]


def dump_of(ranks: int, *, is_missing_last: bool, with_frames: bool) -> Dump:
    frames = [{"name": f"level{depth}", "line": depth,
               "filename": f"/env/site-packages/torch/nn/part{depth}.py" if depth < 8 else "/home/ada/train.py"}
              for depth in range(20)]
    entries: list[Dump] = []
    for record in range(ENTRIES - is_missing_last):
        created, is_open = 17 * 10**17 + record * 10**6, record == ENTRIES - 1
        entries.append({
            "record_id": record, "pg_id": 0, "process_group": ("0", "default_pg"), "thread_name": "python3",
            "thread_id": "139879728060224", "collective_seq_id": record + 1, "p2p_seq_id": 0, "op_id": record + 1,
            "profiling_name": NAMES[record % len(NAMES)], "time_created_ns": created, "input_sizes": [[4096, 5120]],
            "input_dtypes": ["BFloat16"], "output_sizes": [[4096, 5120]], "output_dtypes": ["BFloat16"],
            "state": "scheduled" if is_open else "completed", "time_discovered_started_ns": 0, "retired": not is_open,
            "time_discovered_completed_ns": 0 if is_open else created + 10**5, "timeout_ms": 600_000, "is_p2p": False,
            **({"frames": list(frames)} if with_frames else {})})
    group = {"name": "0", "desc": "default_pg", "ranks": str(list(range(ranks)))}
    return {"version": "2.10", "pg_config": {"0": group}, "pg_status": {}, "entries": entries}


def hung_job(bench: Bench, kind: str, ranks: int, encode: Callable[[Dump], bytes]) -> Path:
    """Its last rank never entered the last collective. As in PyTorch, only pickles have frames."""

    def make(folder: Path) -> None:
        waiting, missing = (encode(dump_of(ranks, is_missing_last=last, with_frames=kind == "pickle"))
                            for last in (False, True))
        for rank in range(ranks):
            (folder / f"nccl_trace_rank_{rank}").write_bytes(missing if rank == ranks - 1 else waiting)

    return bench.kept(f"flight-{kind}-{ranks}", Path(__file__), make)


def rows_for(bench: Bench, kind: str, encode: Callable[[Dump], bytes], name: str, library: Command) -> Iterator[Row]:
    ranks = max(2, bench.scaled(512))
    folder = hung_job(bench, kind, ranks, encode)
    program = bench.program("ranksight")
    report: Command = [program, "report", folder, "--memory", "256M"]
    baseline: Command = [*library, *sorted(folder.iterdir())]
    answer = json.loads(output_of([*report, "--format", "json"]))
    entries = int(output_of(baseline).split()[0])
    expect_equal(f"report of {folder}", {"ranks": answer["findings"][0]["ranks"], "calls": answer["run"]["calls"]},
                 {"ranks": [ranks - 1], "calls": entries})
    cost, floor, of_report = bench.measure([program, "profile", folder], baseline, report)
    work = f"{ranks} {kind} dumps of {ENTRIES:,} entries"
    yield no_slower(f"`ranksight profile`, {work}", cost, name, floor, at_most=2, clock="CPU")
    yield memory(f"`ranksight report --memory 256M`, {work}", of_report, under_mb=268)


def run(bench: Bench) -> Iterator[Row]:
    yield from rows_for(bench, "JSON", lambda dump: json.dumps(dump, sort_keys=True, separators=(",", ":")).encode(),
                        "simdjson", [bench.baseline("simdjson_dumps")])
    yield from rows_for(bench, "pickle", lambda dump: pickle.dumps(dump, 2), "Python's pickle",
                        [sys.executable, "-c", LOAD_PICKLES])
