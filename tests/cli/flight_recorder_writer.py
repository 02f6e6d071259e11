"""Dumps of PyTorch's flight recorder, made as torch/csrc/distributed/c10d/FlightRecorderDetail.hpp writes them."""

import json
import pickle

START = 1_700_000_000 * 10**9
MS = 10**6
FRAMES = [{"name": "all_reduce", "filename": "/env/site-packages/torch/distributed/distributed_c10d.py", "line": 2900},
          {"name": "reduce", "filename": "/env/site-packages/accelerate/utils.py", "line": 7},
          {"name": "step", "filename": "/home/ada/train.py", "line": 88},
          {"name": "<module>", "filename": "/home/ada/train.py", "line": 120}]


class Job:
    def __init__(self, size=4, backend="nccl", **groups):
        self.groups = {"0": list(range(size)), **groups}
        self.backend = backend
        self.entries = {rank: [] for rank in range(size)}

    def add(self, rank, name, group="0", state="completed", size=1024, is_message=False, counts=True, **more):
        own = [entry for entry in self.entries[rank] if entry["process_group"][0] == group]
        numbers = {key: own[-1][key] if own else 0 for key in ("collective_seq_id", "p2p_seq_id")}
        numbers["p2p_seq_id" if is_message else "collective_seq_id"] += counts
        record = len(self.entries[rank])
        self.entries[rank].append({
            "frames": FRAMES, "record_id": record, "pg_id": list(self.groups).index(group), **numbers,
            "process_group": (group, "default_pg" if group == "0" else "undefined"), "is_p2p": is_message,
            "profiling_name": f"{self.backend}:{name}", "time_created_ns": START + 10 * MS * record,
            "input_sizes": [[size // 2, 2]], "input_dtypes": ["Float"], "timeout_ms": 600_000,
            "state": "scheduled" if self.backend == "gloo" else state, "retired": state == "completed",
            "time_discovered_started_ns": None, "time_discovered_completed_ns": None, **more})

    def call(self, name="all_reduce", ranks=None, group="0", times=1, **more):
        for rank in (self.groups[group] if ranks is None else ranks) * times:
            self.add(rank, name, group, **more)
        return self

    def wait(self, ranks, name="all_reduce", **more):
        return self.call(name, ranks, state="scheduled", **more)

    def message(self, rank, way, peer, group="0", **more):
        own, other = (self.groups[group].index(one) for one in (rank, peer))
        name = f"send {own}->{other}" if way == "to" else f"recv {own}<-{other}"
        self.add(rank, name, group, is_message=True, **more)
        return self

    def batch(self, rank, messages, state):
        for position, (way, peer) in enumerate(messages):
            self.message(rank, way, peer, state="scheduled", counts=position == 0)
        self.add(rank, "coalesced", state=state, is_message=True, counts=False)
        return self

    def dump(self, rank, keep=lambda entries: entries):
        listed = {name: {"name": name, "desc": "", "ranks": str(ranks)} for name, ranks in self.groups.items()
                  if rank in ranks}
        status = {}
        for entry in self.entries[rank]:
            own = status.setdefault(str(entry["pg_id"]), {"last_completed_collective": -1})
            own["last_enqueued_collective"] = entry["p2p_seq_id" if entry["is_p2p"] else "collective_seq_id"]
            if entry["state"] == "completed":
                own["last_completed_collective"] = own["last_enqueued_collective"]
        return {"version": "2.10", "pg_config": {"": {"ranks": "[]"}} if self.backend == "gloo" else listed,
                "pg_status": status, "entries": keep(self.entries[rank])}

    def write(self, folder, encode=pickle.dumps, without=(), **how):
        folder.mkdir(exist_ok=True)
        for rank in self.entries.keys() - set(without):
            (folder / f"nccl_trace_rank_{rank}").write_bytes(encode(self.dump(rank, **how)))
        return folder


def as_json(dump):
    return json.dumps(dump, sort_keys=True).encode()


def lacking_rank_2(**options):
    return Job(**options).call(times=4).wait([0, 1, 3])


def pipeline():
    job = Job(3, pair=[1, 2]).call(times=2).message(1, "to", 2, "pair", duration_ms=0.5).message(2, "from", 1, "pair")
    return job.batch(0, [("to", 1), ("from", 2)], "scheduled").wait([1], "broadcast")


EXAMPLES = (lacking_rank_2().write, lacking_rank_2(backend="gloo").write, pipeline().write,
            lambda folder: pipeline().write(folder, as_json),
            lambda folder: pipeline().write(folder, lambda dump: pickle.dumps(dump, 2)))
