"""`ranksight report` on a real job of eight GPUs, beside Holistic Trace Analysis.

HTA_PYTHON names a Python that has the package HolisticTraceAnalysis.
"""

import gzip
import json
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from ..harness import ROOT, Bench
from ..measure import Command, Cost, cost_of, output_of
from ..table import Row, faster

PEER = "Holistic Trace Analysis"


def ends_outside_kernels(folder: Path) -> list[float]:
    """By rank, the microseconds from the first copy to the first kernel and from the last kernel to the last copy."""

    def extent(events: list[dict[str, float]]) -> float:
        return max(one["ts"] + one["dur"] for one in events) - min(one["ts"] for one in events)

    by_rank = {}
    for path in folder.iterdir():
        trace = json.loads(gzip.decompress(path.read_bytes()))
        work = [one for one in trace["traceEvents"] if one.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset")]
        kernels = [one for one in work if one["cat"] == "kernel"]
        by_rank[trace["distributedInfo"]["rank"]] = extent(work) - extent(kernels)
    return [by_rank[rank] for rank in sorted(by_rank)]


def agreement(what: str, ours: list[float], theirs: list[float], target: str = "within 1%") -> Row:
    worst = max(abs(one / other - 1) for one, other in zip(ours, theirs, strict=True))
    return Row(f"{what}, mean of {len(ours)} GPUs", PEER, f"{statistics.mean(ours):,.2f}",
               f"{statistics.mean(theirs):,.2f}", f"at most {worst:.2%} apart", target, worst <= 0.01 or not target)


def run(bench: Bench) -> Iterator[Row]:
    if not (python := os.environ.get("HTA_PYTHON")):
        print(f"bench: suite hta measures nothing, since HTA_PYTHON names no Python with {PEER}", file=sys.stderr)
        return
    folder = bench.shared_file("cases/public/dlrm_8_ranks")
    report: Command = [bench.program("ranksight"), "report", folder]
    gpus = json.loads(output_of([*report, "--format", "json"]))["gpus"]
    turns = [(cost_of(report), json.loads(output_of([python, ROOT / "bench/hta_figures.py", folder]).splitlines()[-1]))
             for _ in range(bench.runs)]
    ranks = turns[0][1]["ranks"]

    # The peer counts a GPU that copies as busy, and measures from its first copy.
    yield agreement("Busy with kernels or copies, us",
                    [(gpu["busy_ns"] + gpu["exposed_copies_ns"]) / 1000 for gpu in gpus],
                    [rank["kernel_time(us)"] - rank["idle_time(us)"] for rank in ranks])
    yield agreement("Communication that computing hides, %",
                    [100 - 100 * gpu["exposed_communication_ns"] / gpu["communication_ns"] for gpu in gpus],
                    [rank["comp_comm_overlap_pctg"] for rank in ranks])
    idle = [rank["idle_time(us)"] for rank in ranks]
    yield agreement("Idle between the first and the last kernel, us", [gpu["idle_ns"] / 1000 for gpu in gpus], idle, "")
    yield agreement("Idle as the peer counts it, us",
                    [(gpu["idle_ns"] - gpu["exposed_copies_ns"]) / 1000 + ends
                     for gpu, ends in zip(gpus, ends_outside_kernels(folder))], idle)

    ours = Cost(statistics.median(cost.wall for cost, _ in turns), 0, 0)
    loading = Cost(statistics.median(figures["load_seconds"] for _, figures in turns), 0, 0)
    yield faster("`ranksight report`, 8 ranks", ours, f"{PEER}, loading alone", loading, at_least=20)
