"""Plays a program on hosts and GPUs, and writes what PyTorch's profiler would. Times are microseconds."""

import contextlib
import json

START = 1_700_000_000_000_000
LAUNCH = 4
LATENCY = 3
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
SEND_RECV = "ncclDevKernel_SendRecv"


class Rank:
    def __init__(self, rank, known_arrivals, has_fields):
        self.rank, self.pid, self.now = rank, 4100 + rank, 0
        self.events, self.arrivals, self.free = [], {}, {}
        self.known_arrivals, self.has_fields, self.counts = known_arrivals, has_fields, {}

    def event(self, category, name, begin, end, pid, tid, **arguments):
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": START + begin,
                            "dur": end - begin, "args": arguments})

    @contextlib.contextmanager
    def call(self, name, category="cpu_op", **arguments):
        begin, place = self.now, len(self.events)
        yield
        self.event(category, name, begin, self.now, self.pid, self.pid, **arguments)
        self.events.insert(place, self.events.pop())

    def python(self, name):
        return self.call(name, "python_function")

    def work(self, name, length, category="cpu_op"):
        with self.call(name, category):
            self.now += length

    def load(self, length):
        self.work("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", length, "user_annotation")

    def launch(self, name, stream, end_of, category="kernel", blocks=False, **arguments):
        correlation = len(self.events) + 1
        with self.call("cudaMemcpyAsync" if blocks else "cudaLaunchKernel", "cuda_runtime", correlation=correlation):
            self.now += LAUNCH
            begin = max(self.now + LATENCY, self.free.get(stream, 0) + 1)
            self.free[stream] = end_of(begin)
            if blocks:
                self.now = self.free[stream] + 1
        self.event(category, name, begin, self.free[stream], self.rank, stream, correlation=correlation, **arguments)

    def kernel(self, length, name="gemm", operator="aten::linear", blocks=132):
        with self.call(operator), self.call("aten::inner"):
            self.now += 2
            self.launch(name, 7, lambda begin: begin + length, grid=[blocks, 1, 1], block=[256, 1, 1])

    def copy(self, length, name="Memcpy HtoD (Pageable -> Device)"):
        with self.call("aten::to"):
            self.launch(name, 7, lambda begin: begin + length, "gpu_memcpy", "Pageable" in name, bytes=1 << 20)

    def meet(self, name, group, length, fields, stream=7):
        self.counts[group] = self.counts.get(group, 0) + 1
        key = group, self.counts[group]

        def end_of(begin):
            self.arrivals[key] = begin
            return max(begin, self.known_arrivals.get(key, 0)) + length

        self.wait_for(7, stream)
        fields = {**fields, "Process Group Ranks": str(list(group))} if self.has_fields else {}
        self.launch(name, stream, end_of, **fields)

    def all_reduce(self, length, group, stream=7):
        fields = {"Collective name": "allreduce", "In msg nelems": 1 << 20, "dtype": "Float", "Group size": len(group)}
        self.meet(ALL_REDUCE, tuple(group), length, fields, stream)

    def exchange(self, name, peer, length=50):
        fields = {"Collective name": name, "In msg nelems": 4096, "dtype": "BFloat16",
                  "Dst Rank" if name == "send" else "Src Rank": peer}
        self.meet(SEND_RECV, tuple(sorted((self.rank, peer))), length, fields)

    def wait_for(self, other, stream=7):
        self.free[stream] = max(self.free.get(stream, 0), self.free.get(other, 0))

    def item(self):
        with self.call("aten::item"), self.call("cudaStreamSynchronize", "cuda_runtime"):
            self.now = max(self.now, self.free.get(7, 0)) + 2


def play(step, ranks=1, steps=6, has_fields=True):
    """step(rank, number) is the program. It is played until the times at which the ranks meet settle."""
    arrivals = {}
    while True:
        played = [Rank(rank, arrivals, has_fields) for rank in range(ranks)]
        for rank in played:
            for number in range(steps):
                with rank.call(f"ProfilerStep#{number}", "user_annotation"):
                    step(rank, number)
        latest = {key: max(rank.arrivals.get(key, 0) for rank in played) for one in played for key in one.arrivals}
        if latest == arrivals:
            return played
        arrivals = latest


def span_ns(played):
    return 1000 * max(max(rank.now, *rank.free.values()) for rank in played)


def write(folder, played, name="rank{}.json", world=None, **header):
    folder.mkdir(exist_ok=True)
    for rank in played:
        label = {"ph": "M", "name": "process_labels", "pid": rank.rank, "args": {"labels": f"GPU {rank.rank}"}}
        (folder / name.format(rank.rank)).write_text(json.dumps({
            "distributedInfo": {"rank": rank.rank, "world_size": world or len(played)}, **header,
            "traceEvents": [label, *rank.events]}))
    return folder
