"""The simulated runs of bench/runs, and small ones made by hand, as inputs for tests."""

import json
import sys

from support import ROOT

sys.path.insert(0, str(ROOT))

from bench.runs.archive import write_archive  # noqa: E402
from bench.runs.plan import PATTERNS, Clock, Fault, Plan  # noqa: E402, F401
from bench.runs.scenarios import SCENARIOS, run_of  # noqa: E402, F401


def archive_of(run, folder):
    return write_archive(folder / "archive", run.world, run.plan.clocks)


def chrome_job(folder, events_by_rank):
    """An event is a name, a begin and a length in microseconds, and maybe more fields."""
    for rank, events in enumerate(events_by_rank):
        rows = [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": begin, "dur": length, **(more[0] if more else {})}
                for name, begin, length, *more in events]
        (folder / f"rank{rank}.json").write_text(json.dumps({"traceEvents": rows}))
    return folder


def in_lockstep(folder, work_of, ranks=4, steps=12, meeting="MPI_Allreduce"):
    """work_of(rank, step) gives the microseconds of each function. Then all meet, which takes 10 more."""
    events, now = [[] for _ in range(ranks)], 0
    for step in range(steps):
        work = [work_of(rank, step) for rank in range(ranks)]
        end = now + max(sum(own.values()) for own in work) + 10
        for rank, own in enumerate(work):
            time = now
            for name, length in own.items():
                events[rank].append((name, time, length))
                time += length
            events[rank].append((meeting, time, end - time))
        now = end
    return chrome_job(folder, events)


def accused(report):
    return [(*finding["ranks"], finding["function"]) for finding in report["findings"]
            if finding["kind"] == "slow_rank"]


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]
