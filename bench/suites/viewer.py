"""The viewer on a large run beside a small one, in Chromium, and its server under load."""

import http.client
import json
import re
import struct
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

from ..harness import ROOT, Bench
from ..indexes import compared, index_command, scratch
from ..measure import BenchError, output_of
from ..table import MEGABYTE, Row
from .hpctoolkit import database

CLIENTS = 16
SECONDS = 60


def gesture_rows(bench: Bench, large: Path, small: Path, records: int) -> Iterator[Row]:
    output_of(["npm", "ci", "--prefix", ROOT / "web"])
    script = ROOT / "web" / "bench" / "gestures.js"
    ours, theirs = (json.loads(output_of(["env", f"RANKSIGHT_BUILD={bench.build.resolve()}", "node", script, index]))
                    for index in (large, small))
    beside = "a thousandth of the records"
    work = f"viewer: from a key to its picture, {records:,} records of 1,000 ranks"
    yield compared(work, ours["median_ms"] * 1e6, beside, theirs["median_ms"] * 1e6, at_most=2)
    yield Row("the same", "", f"{ours['median_ms']:.1f} ms wall", "", "", "at most 50 ms", ours["median_ms"] <= 50)
    yield Row("the page's memory", beside, f"{ours['memory'] / MEGABYTE:.1f} MB",
              f"{theirs['memory'] / MEGABYTE:.1f} MB",
              f"{ours['memory'] / theirs['memory']:.2f}x", "at most 1.1x", ours["memory"] <= 1.1 * theirs["memory"])
    yield Row("the largest frame", "", f"{ours['frame_bytes'] / 1000:.0f} kB", "", "", "at most 750 kB",
              ours["frame_bytes"] <= 750_000)


def replay_for(url: str, windows: list[tuple[float, ...]], seconds: float) -> list[int]:
    """The status of each request."""
    parts, statuses, end = urlsplit(url), [], time.monotonic() + seconds
    connection = http.client.HTTPConnection(parts.netloc)
    for begin, until in cycle(windows):
        if time.monotonic() > end:
            break
        query = f"{parts.query}&width=1530&from={round(begin * 1e9)}&until={round(until * 1e9) + 1}"
        connection.request("GET", f"/api/frame?{query}", headers={"Accept-Encoding": "zstd"})
        response = connection.getresponse()
        response.read()
        statuses.append(response.status)
    return statuses


def own_memory(pid: int) -> int:
    """Without the index, whose pages are the file's."""
    return 1024 * int(re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def load_rows(bench: Bench, index: Path) -> Iterator[Row]:
    program, seconds = bench.program("ranksight"), max(2, bench.scaled(SECONDS))
    output_of([program, "windows", index, "--out-dir", index.parent])
    workloads = [list(struct.iter_unpack(">dd", path.read_bytes())) for path in sorted(index.parent.glob("*.dat"))]
    command = [str(program), "view", str(index), "--no-browser", "--quiet", f"--cache={index.parent}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(CLIENTS) as pool:
        try:
            if server.stdout is None or not (url := server.stdout.readline().strip()):
                raise BenchError("the viewer printed no URL.")
            time.sleep(seconds / 4)  # for the verdict
            statuses, memory = [], []
            for length in (seconds / 4, seconds):
                clients = [pool.submit(replay_for, url, workloads[client % 4], length) for client in range(CLIENTS)]
                statuses += [status for client in clients for status in client.result()]
                memory.append(own_memory(server.pid) / MEGABYTE)
        finally:
            server.terminate()
    work, errors = f"{CLIENTS} clients replay the four workloads", len(statuses) - statuses.count(200)
    yield Row(work, "", f"{errors} errors in {len(statuses):,} frames", "", "", "no error", errors == 0)
    yield Row(f"the server's memory after {seconds} s of that", "after a warm-up", f"{memory[1]:.0f} MB",
              f"{memory[0]:.0f} MB", f"{memory[1] / memory[0]:.2f}x", "at most 1.1x", memory[1] <= 1.1 * memory[0])


def run(bench: Bench) -> Iterator[Row]:
    records = max(3 * 10**6, bench.scaled(10**8))
    with scratch(bench) as folder:
        large, small = folder / "large.rsight", folder / "small.rsight"
        for index, size in ((large, records), (small, records // 1000)):
            output_of(index_command(bench, database(bench, 1000, size), index))
        yield from gesture_rows(bench, large, small, records)
        yield from load_rows(bench, large)
