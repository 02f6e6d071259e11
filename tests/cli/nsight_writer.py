"""Small SQLite exports, with the tables and columns that Nsight Systems writes."""

import sqlite3
import struct
from contextlib import closing

SESSION_START = 1_750_000_000_000_000_000
WORLD = 0x44000000
NCCL_SCHEMAS = {
    16777218: ("<Qii", "NCCL communicator ID", "No. of ranks", "Rank"),
    16777220: ("<QQ", "NCCL communicator ID", "Message size [bytes]"),
    16777225: ("<QQi", "NCCL communicator ID", "Message size [bytes]", "Peer rank"),
}


def global_id(pid, tid=0):
    return 1 << 48 | pid << 24 | tid


class Export:
    """A table has the columns that its rows name. Events go to the process `pid`, and to its main thread."""

    def __init__(self, pid=100, start=SESSION_START, host="node1"):
        self.pid, self.tables, self.strings = pid, {}, {}
        self.add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=start)
        self.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value=host)

    def add(self, table, **row):
        self.tables.setdefault(table, []).append(row)
        return self

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings) + 1)

    def on_thread(self, table, start, end, tid=None, **row):
        return self.add(table, start=start, end=end, globalTid=global_id(self.pid, tid or self.pid), **row)

    def on_stream(self, kind, start, end, correlation=None, device=0, stream=7, **row):
        return self.add(f"CUPTI_ACTIVITY_KIND_{kind}", start=start, end=end, deviceId=device, streamId=stream,
                        correlationId=correlation, globalPid=global_id(self.pid), **row)

    def kernel(self, name, start, end, correlation=None, **row):
        sizes = {"gridX": 4, "gridY": 2, "gridZ": 1, "blockX": 32, "blockY": 1, "blockZ": 1}
        return self.on_stream("KERNEL", start, end, correlation, demangledName=self.string(name), **sizes, **row)

    def call(self, name, start, end, correlation=None, table="CUPTI_ACTIVITY_KIND_RUNTIME", eventClass=0, **row):
        return self.on_thread(table, start, end, eventClass=eventClass, correlationId=correlation,
                              nameId=self.string(name), **row)

    def range(self, text, start, end, eventType=59, **row):
        return self.on_thread("NVTX_EVENTS", start, end, eventType=eventType, text=text, **row)

    def nccl(self, name, start, end, schema, *values):
        layout, *labels = NCCL_SCHEMAS[schema]
        for index, label in enumerate(labels):
            self.add("NVTX_PAYLOAD_SCHEMA_ENTRIES", schemaId=schema, idx=index, name=label,
                     offset=struct.calcsize(layout[:index + 1]) or None)
        payload = struct.pack(layout, *values)
        return self.range(None, start, end, textId=self.string(name),
                          binaryData=struct.pack("<4Q", 1, schema, len(payload), 32) + payload)

    def mpi_rank(self, rank, size):
        self.add("MPI_RANKS", globalTid=global_id(self.pid, self.pid), rank=rank)
        return self.add("MPI_COMMUNICATORS", rank=rank, timestamp=0, commHandle=WORLD, parentHandle=0, localRank=rank,
                        size=size)

    def mpi(self, kind, name, start, end, **row):
        return self.on_thread(f"MPI_{kind}_EVENTS", start, end, textId=self.string(name), **row)

    def message(self, name, start, end, peer, tag=1, size=100, comm=WORLD, request=None):
        return self.mpi("P2P", name, start, end, commHandle=comm, tag=tag, remoteRank=peer, size=size,
                        requestHandle=request)

    def write(self, path, script=""):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA page_size = 512")
            database.execute("CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL)")
            database.executemany("INSERT INTO StringIds (value, id) VALUES (?, ?)", self.strings.items())
            for table, rows in self.tables.items():
                columns = list(dict.fromkeys(column for row in rows for column in row))
                database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                                     [[row.get(column) for column in columns] for row in rows])
            database.executescript(script)
        return path


def training_step():
    export = Export().range("step", 0, 10_000).range("aten::mm, seq = 3, op_id = 41", 100, 900)
    export.call("cudaLaunchKernel_v7000", 200, 700, 1).kernel("gemm(float*)", 1000, 4000, 1)
    export.call("cudaMemcpyAsync_ptsz_v7000", 1000, 1500, 2)
    export.on_stream("MEMCPY", 4000, 4600, 2, stream=9, bytes=4096, copyKind=1, srcKind=0, dstKind=2)
    export.call("cudaMemsetAsync_v3020", 1600, 1700, 3).on_stream("MEMSET", 4600, 4700, 3, bytes=64, memKind=2)
    export.call("cudaGraphLaunch_v10000", 1800, 1900, 4).on_stream("GRAPH_TRACE", 5000, 9000, 4, device=1, graphId=2)
    return export.call("cudaDeviceSynchronize_v3020", 2000, 9100, 5)


def late_sender():
    """Rank 1 waits 4 us for a message, and rank 0 then waits 3 us in an all-reduce."""
    export = Export().mpi_rank(0, 2).message("MPI_Isend", 5000, 5100, 1, request=8)
    export.mpi("START_WAIT", "MPI_Wait", 5100, 5200, requestHandle=8)
    export.mpi("COLLECTIVES", "MPI_Allreduce", 6000, 9500, commHandle=WORLD, size=16)
    export.pid = 90
    export.mpi_rank(1, 2).message("MPI_Irecv", 0, 100, 0, request=8)
    for request in (7, 8):
        export.mpi("START_WAIT", "MPI_Waitall", 1000, 5500, requestHandle=request)
    return export.mpi("COLLECTIVES", "MPI_Allreduce", 9000, 9500, commHandle=WORLD, size=16)


def nccl_pair():
    """Two processes, in a communicator that has them in reverse order."""
    export = Export()
    for rank in (0, 1):
        export.pid = 100 + rank
        export.nccl("ncclCommInitRank", 0, 50, 16777218, 77, 2, 1 - rank)
        export.nccl("ncclAllGather", 100, 300, 16777220, 77, 1000).call("cuLaunchKernelEx", 200, 250, 1)
        export.kernel("ncclDevKernel_AllGather_RING_LL", 400, 900, 1)
        export.range("ncclGroupStart", 1000, 1010)
        export.nccl("ncclRecv" if rank else "ncclSend", 1020, 1030, 16777225, 77, 512, rank)
        export.range("ncclGroupEnd", 1040, 1200).call("cuLaunchKernelEx", 1100, 1150, 2)
        export.kernel("ncclDevKernel_SendRecv", 1300, 1800, 2)
    return export


EXAMPLES = (training_step().write, late_sender().write, nccl_pair().write)
