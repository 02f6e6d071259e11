"""Small results in the JSON of rocprofv3."""

import json

BOOTED = 63_000_000_000_000
CPU, GPU0, GPU1 = 37944, 37946, 37947
KINDS = {
    "NONE": [],
    "HSA_CORE_API": ["hsa_init", "hsa_signal_wait_scacquire"],
    "HIP_RUNTIME_API": ["hipLaunchKernel", "hipMemcpyAsync", "hipDeviceSynchronize"],
    "MARKER_CORE_API": ["roctxMarkA", "roctxRangePushA"],
    "RCCL_API": ["ncclAllReduce"],
}
SECTIONS = {"HSA": "hsa_api", "HIP": "hip_api", "MARKER": "marker_api", "RCCL": "rccl_api"}


def handle(number):
    return {"handle": number}


class Results:
    """Of one process. Times count from its start."""

    def __init__(self, pid=100, start=BOOTED, host="node1"):
        self.pid, self.start = pid, start
        agents = [{"id": handle(CPU), "type": 1, "gpu_index": -1}, {"id": handle(GPU0), "type": 2, "gpu_index": 0},
                  {"id": handle(GPU1), "type": 2, "gpu_index": 1}]
        kinds = [{"kind": kind, "operations": names} for kind, names in KINDS.items()]
        self.process = {
            "metadata": {"node": {"hostname": host}, "pid": pid, "init_time": start, "fini_time": start + 20_000},
            "agents": agents,
            "strings": {"buffer_records": kinds, "marker_api": []},
            "kernel_symbols": [],
            "buffer_records": {name: [] for name in ("kernel_dispatch", *SECTIONS.values(), "memory_copy")},
        }

    def add(self, section, start, end, correlation, tid=None, **more):
        self.process["buffer_records"][section].append({
            "size": 64, "thread_id": tid or self.pid, "correlation_id": {"internal": correlation, "external": 0},
            "start_timestamp": self.start + start, "end_timestamp": self.start + end, **more})
        return self

    def call(self, name, start, end, correlation=0, **more):
        kind = next(kind for kind, names in KINDS.items() if name in names)
        return self.add(SECTIONS[kind.split("_")[0]], start, end, correlation, kind=list(KINDS).index(kind),
                        operation=KINDS[kind].index(name), **more)

    def marker(self, text, start, end, correlation, name="roctxRangePushA"):
        self.process["strings"]["marker_api"].append({"key": correlation, "value": text})
        return self.call(name, start, end, correlation)

    def kernel(self, name, start, end, correlation=0, agent=GPU0, stream=5):
        symbols = self.process["kernel_symbols"]
        symbols.append({"kernel_id": len(symbols) + 1, "kernel_name": "_Z1kv.kd", "formatted_kernel_name": name})
        dispatch = {"size": 72, "agent_id": handle(agent), "queue_id": handle(18), "kernel_id": len(symbols),
                    "workgroup_size": {"x": 64, "y": 1, "z": 1}, "grid_size": {"x": 128, "y": 2, "z": 1}}
        more = {} if stream is None else {"stream_id": handle(stream)}
        return self.add("kernel_dispatch", start, end, correlation, dispatch_info=dispatch, **more)

    def copy(self, source, target, start, end, correlation=0, **more):
        return self.add("memory_copy", start, end, correlation, dst_agent_id=handle(target),
                        src_agent_id=handle(source), bytes=4096, **more)

    def text(self, **style):
        return json.dumps({"rocprofiler-sdk-tool": [self.process]}, **(style or {"separators": (",", ":")}))

    def write(self, path, **style):
        path.write_text(self.text(**style))
        return path


def training_step(**where):
    results = Results(**where).marker("step", 0, 10_000, 9).marker("loss", 50, 50, 8, "roctxMarkA")
    arguments = [{"type": "dim3", "name": "numBlocks", "value": '{z=1, y="2\\\\", x=[4}'}, {"size": 1}]
    results.call("hipLaunchKernel", 200, 700, 1, args=arguments).kernel("gemm(float*)", 1000, 4000, 1)
    results.call("hipMemcpyAsync", 1000, 1500, 2).copy(CPU, GPU0, 4000, 4600, 2, stream_id=handle(6))
    results.call("ncclAllReduce", 1600, 1900, 3).kernel("ncclDevKernel_Generic_1", 5000, 9000, 3, agent=GPU1)
    return results.call("hipDeviceSynchronize", 2000, 9100, 4).call("hsa_signal_wait_scacquire", 2000, 9100, 5)


EXAMPLES = (training_step().write,)
