"""`ranksight profile` on the JSON of rocprofv3, beside one simdjson thread that reads the same fields."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from ..gpu_readers import Sums, beside_library
from ..harness import Bench
from ..table import Row

KERNELS = 100
RECORDS_IN_A_LINE = 250
TABLES = {
    "metadata": {"node": {"hostname": "node1"}, "pid": 908},
    "agents": [{"id": {"handle": 37946}, "type": 2, "gpu_index": 0}],
    "strings": {"buffer_records": [{"kind": "HIP_RUNTIME_API", "operations": ["hipLaunchKernel"]}]},
    "kernel_symbols": [{"kernel_id": name, "formatted_kernel_name": f"kernel_{name}"} for name in range(KERNELS)],
}


def common_fields(launch: int, delay: int, duration: int) -> str:
    start = 63_871_000_000_000 + launch * 10_000 + delay
    return (f'"thread_id":908,"correlation_id":{{"internal":{launch + 1},"external":0}},'
            f'"start_timestamp":{start},"end_timestamp":{start + duration}')


def call(launch: int) -> str:
    return f'{{"size":56,"kind":0,"operation":0,{common_fields(launch, 0, 4000)}}}'


def kernel(launch: int) -> str:
    name = launch % KERNELS
    return (f'{{"size":184,"kind":11,"operation":2,{common_fields(launch, 5000, 1000 + name)},"dispatch_info":'
            f'{{"size":72,"agent_id":{{"handle":37946}},"queue_id":{{"handle":18}},"kernel_id":{name},'
            f'"dispatch_id":{launch},"private_segment_size":0,"group_segment_size":0,'
            '"workgroup_size":{"x":256,"y":1,"z":1},"grid_size":{"x":131072,"y":1,"z":1}},'
            f'"stream_id":{{"handle":{1 + launch % 3}}}}}')


def write_records(file: TextIO, record: Callable[[int], str], launches: int) -> None:
    for first in range(0, launches, RECORDS_IN_A_LINE):
        line = ",".join(map(record, range(first, min(first + RECORDS_IN_A_LINE, launches))))
        file.write((",\n" if first else "\n") + line)


def run(bench: Bench) -> Iterator[Row]:
    each = bench.scaled(25_000)
    launches = each * KERNELS

    def make(folder: Path) -> None:
        with (folder / "results.json").open("w") as file:
            file.write(f'{{"rocprofiler-sdk-tool":[{json.dumps(TABLES)[:-1]},"buffer_records":{{"kernel_dispatch":[')
            write_records(file, kernel, launches)
            file.write(' \n],"hip_api":[')
            write_records(file, call, launches)
            file.write(" \n]}}]}\n")

    path = bench.kept(f"rocprof-{launches}", Path(__file__), make) / "results.json"
    sums: Sums = {f"kernel_{name}": (each, each * (1000 + name)) for name in range(KERNELS)}
    sums["hipLaunchKernel"] = (launches, launches * 4000)
    yield from beside_library(bench, path, "rocprofv3", sums, "rocprof_floor", "simdjson, one thread")
