"""Prints what Holistic Trace Analysis makes of a folder of PyTorch traces, as the last line and in JSON."""

import importlib
import json
import sys
import time


def main() -> None:
    open_trace = importlib.import_module("hta.trace_analysis").TraceAnalysis
    start = time.perf_counter()
    analysis = open_trace(trace_dir=sys.argv[1])
    seconds = time.perf_counter() - start
    table = analysis.get_temporal_breakdown(visualize=False).merge(analysis.get_comm_comp_overlap(visualize=False))
    print(json.dumps({"load_seconds": seconds, "ranks": table.sort_values("rank").to_dict("records")}))


if __name__ == "__main__":
    main()
