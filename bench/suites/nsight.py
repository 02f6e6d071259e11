"""`ranksight profile` on an export of Nsight Systems, beside SQLite stepping through the same columns."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..gpu_readers import Sums, beside_library
from ..harness import Bench
from ..table import Row

KERNELS = 100

# As of PyTorch with emit_nvtx, in four processes: each launch is a range, a call and a kernel.
SCRIPT = """
PRAGMA journal_mode = OFF;
CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TEMP VIEW launches AS
  WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT {launches})
  SELECT n, n / 4 * 10000 + 155000000000 AS time, n % {kernels} AS name, n % 4 AS gpu,
         (1 << 48) + ((100 + n % 4) << 24) AS process FROM numbers;
INSERT INTO StringIds SELECT n, 'kernel_' || n FROM launches LIMIT {kernels};
INSERT INTO StringIds VALUES ({kernels}, 'cudaLaunchKernel_v7000');
CREATE TABLE NVTX_EVENTS AS SELECT time AS start, time + 8000 AS end, 59 AS eventType, NULL AS rangeId,
  NULL AS category, NULL AS color, 'aten::mm, op_id = ' || n AS text, process + 100 + gpu AS globalTid,
  NULL AS endGlobalTid, NULL AS textId, 0 AS domainId, NULL AS uint64Value, NULL AS int64Value, NULL AS doubleValue,
  NULL AS uint32Value, NULL AS int32Value, NULL AS floatValue, NULL AS jsonTextId, NULL AS jsonText,
  NULL AS binaryData FROM launches;
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT time + 1000 AS start, time + 5000 AS end, 0 AS eventClass,
  process + 100 + gpu AS globalTid, n + 1 AS correlationId, {kernels} AS nameId, 0 AS returnValue,
  NULL AS callchainId FROM launches;
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT time + 6000 AS start, time + 7000 + name AS end, gpu AS deviceId,
  1 AS contextId, 0 AS greenContextId, 7 + n / 4 % 3 AS streamId, n + 1 AS correlationId, process AS globalPid,
  name AS demangledName, name AS shortName, name AS mangledName, 1 AS launchType, 1 AS cacheConfig,
  32 AS registersPerThread, 50 AS gridX, 4 AS gridY, 1 AS gridZ, 256 AS blockX, 1 AS blockY, 1 AS blockZ,
  0 AS staticSharedMemory, 0 AS dynamicSharedMemory, 0 AS localMemoryPerThread, 250871808 AS localMemoryTotal,
  n AS gridId, 32768 AS sharedMemoryExecuted FROM launches;
"""


def run(bench: Bench) -> Iterator[Row]:
    each = bench.scaled(30_000)
    launches = each * KERNELS

    def make(folder: Path) -> None:
        with closing(sqlite3.connect(folder / "report.sqlite")) as database:
            database.executescript(SCRIPT.format(launches=launches, kernels=KERNELS))

    path = bench.kept(f"nsight-{launches}", Path(__file__), make) / "report.sqlite"
    sums: Sums = {f"kernel_{name}": (each, each * (1000 + name)) for name in range(KERNELS)}
    sums |= {"aten::mm": (launches, launches * 8000), "cudaLaunchKernel": (launches, launches * 4000)}
    yield from beside_library(bench, path, "Nsight", sums, "sqlite_floor", "SQLite, the same columns")
