"""SQLite exports of Nsight Systems."""

import gzip

import pytest
from gpu_profiles import (SECRET, check_that_index_and_jobs_change_nothing, check_that_secret_stays_in, lanes_of,
                          notes_of, sums_of, transfers_of)
from nsight_writer import EXAMPLES, SESSION_START, WORLD, Export, global_id, late_sender, nccl_pair, training_step
from support import ask, ranksight, warnings

STEP = {
    "step": (1, 10_000), "aten::mm": (1, 800), "cudaLaunchKernel": (1, 500), "gemm(float*)": (1, 3000),
    "cudaMemcpyAsync": (1, 500), "Memcpy HtoD (Pageable -> Device)": (1, 600), "cudaMemsetAsync": (1, 100),
    "Memset (Device)": (1, 100), "cudaGraphLaunch": (1, 100), "CUDA graph 2": (1, 4000),
    "cudaDeviceSynchronize": (1, 7100),
}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "run").mkdir()
    return tmp_path / "run" / "report.sqlite"


def traffic_of(path):
    return [(row["from"], row["to"], row["messages"], row["bytes"]) for row in ask("matrix", path)["traffic"]]


def test_lanes_and_calls(path):
    info = ask("info", training_step().write(path))
    assert info.items() >= {"format": "nsight", "origin_ns": str(SESSION_START), "warnings": []}.items()
    assert [(lane["name"], lane["kind"], lane["host"]) for lane in info["lanes"]] == [
        ("thread 100", "thread", "node1"), ("GPU 0 stream 7", "gpu", "node1"), ("GPU 0 stream 9", "gpu", "node1"),
        ("GPU 1 stream 7", "gpu", "node1")]
    assert sums_of(path) == STEP
    assert ask("stack", path, "--at", "300ns")["lanes"][0]["stack"] == ["step", "aten::mm", "cudaLaunchKernel"]


def test_older_exports_repeat_calls_for_their_stacks_and_lack_columns(path):
    export = Export().call("cudaMemcpy", 0, 120, 1, eventClass=67).call("cudaMemcpy_v3020", 10, 110, 1)
    export.on_stream("MEMCPY", 20, 90, 1, copyKind=2).on_stream("KERNEL", 90, 95, shortName=export.string("saxpy"))
    assert sums_of(export.write(path)) == {"cudaMemcpy": (1, 100), "Memcpy DtoH": (1, 70), "saxpy": (1, 5)}


def test_kinds_of_ranges(path):
    export = Export().range("start to end", 0, 500, eventType=60).range("open", 600, None).kernel("k", 0, 1000)
    export.range(None, 100, 200, textId=export.string("registered")).range("a mark", 150, None, eventType=34)
    export.range("handed on", 400, 800, eventType=60, endGlobalTid=global_id(100, 101))
    export.range("a domain", -9000, None, eventType=75).write(path)
    assert sums_of(path) == {"start to end": (1, 500), "open": (1, 400), "registered": (1, 100), "k": (1, 1000)}
    assert warnings(ask("info", path)) == {"unclosed_state": 1}
    assert notes_of(path) == [("async_span", "handed on"), ("instant", "a mark")]


def test_main_thread_comes_first_and_bystanders_are_no_lanes(path):
    export = training_step().range("backward", 0, 10, tid=50).call("read", 9200, 9300, table="OSRT_API")
    export.add("ThreadNames", nameId=export.string("autograd"), priority=20, globalTid=global_id(100, 50))
    export.call("poll", 0, 9000, table="OSRT_API", tid=102)
    export.pid = 20
    export.call("wait", 0, 9000, table="OSRT_API")
    export.pid = 200
    export.range("load batch", 0, 70).write(path)
    assert lanes_of(path)[:3] == [(0, "thread 100"), (0, "thread 200"), (0, "thread 50 (autograd)")]
    assert sums_of(path) == {**STEP, "read": (1, 100), "backward": (1, 10), "load batch": (1, 70)}


@pytest.mark.parametrize("names, tell, ranks", [
    (["rank0", "rank1"], lambda export, rank: export.mpi_rank(rank, 2), [1, 0]),
    (["a", "b"], lambda export, rank: export.add(
        "ThreadNames", nameId=export.string(f"MPI Rank {rank}"), globalTid=global_id(export.pid, export.pid)), [1, 0]),
    (["a", "b"], lambda export, rank: export.add(
        "META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value=f'RANK="{rank}"'), [1, 0]),
    (["a_rank1", "b_rank0"], lambda export, rank: export.add(
        "META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value='SLURM_PROCID="0"'), [1, 0]),
    (["a", "b"], lambda export, rank: export, [0, 1]),
])
def test_a_file_for_each_rank(tmp_path, names, tell, ranks):
    for number, name in enumerate(names):
        export = Export(100 + number, SESSION_START + 300 * number).range(f"file {number}", 0, 1000)
        tell(export, 1 - number).write(tmp_path / f"{name}.sqlite")
    found = [ask("find", tmp_path, "--name", f"file {number}")["occurrences"][0] for number in (0, 1)]
    assert [(call["rank"], call["begin_ns"]) for call in found] == [(ranks[0], 0), (ranks[1], 300)]


def test_normalized_times_are_not_moved_again(path):
    export = Export().mpi_rank(0, 1).message("MPI_Sendrecv", SESSION_START + 5, 5, 0)
    export.message("MPI_Sendrecv", SESSION_START + 5, SESSION_START + 50, 0)
    export.add("META_DATA_EXPORT", name="EXPORT_PARAM_TIME_NORMALIZE", value="true")
    export.add("META_DATA_EXPORT", name="EXPORT_CONFIG_TIME_SHIFT", value=str(SESSION_START))
    info = ask("info", export.write(path))
    assert info.items() >= {"origin_ns": str(SESSION_START + 5), "calls": 1, "messages": 1, "warnings": []}.items()


def test_files_that_are_not_one_whole_run(tmp_path):
    first = Export().mpi_rank(0, 3).range("a", 0, 10).write(tmp_path / "a")
    assert warnings(ask("info", first)) == {"missing_ranks": 2}
    again = Export(101).mpi_rank(0, 3).range("a", 0, 10).write(tmp_path / "b")
    assert "both hold rank 0" in ranksight("info", first, again, status=1).stderr
    later = Export(start=SESSION_START + 10**9).range("a", 0, 10).write(tmp_path / "c")
    assert "two runs" in ranksight("info", first, later, status=1).stderr


def test_waits_follow_requests_and_collectives(path):
    report = ask("report", late_sender().write(path))
    assert (report["waits"]["late_sender_ns"], report["waits"]["collective_ns"]) == (4000, 3000)
    assert report["warnings"] == []
    assert sums_of(path)["MPI_Waitall"] == (1, 4500)
    assert traffic_of(path) == [(0, 1, 1, 100)]


def test_peers_count_within_their_communicator(path):
    export = Export()
    for rank in range(3):
        export.pid = 100 + rank
        export.mpi_rank(rank, 3).range("main", 0, 1000)
        export.add("MPI_COMMUNICATORS", rank=rank, timestamp=10, commHandle=5, parentHandle=WORLD, localRank=2 - rank,
                   size=3, groupRoot=2, groupRootUid=0)
        export.add("MPI_COMMUNICATORS", rank=rank, timestamp=20, commHandle=6, parentHandle=5)
        export.add("MPI_COMMUNICATORS", rank=rank, timestamp=500, commHandle=5, parentHandle=WORLD)
    export.message("MPI_Send", 100, 110, 2, size=1, comm=5).message("MPI_Send", 200, 210, 2, size=10, comm=6)
    export.message("MPI_Send", 600, 610, 1, size=100, comm=5).message("MPI_Send", 700, 710, 1, comm=9)
    export.message("MPI_Irecv", 800, 810, -1, request=3).mpi("COLLECTIVES", "MPI_Barrier", 900, 910, commHandle=9)
    assert traffic_of(export.write(path)) == [(2, 0, 2, 11), (2, 1, 1, 100)]
    assert warnings(ask("info", path)) == {"unknown_peer": 1, "wildcard_receive": 1, "unknown_communicator": 1}


def test_exchanges_and_persistent_requests(path):
    export = Export()
    for rank in (0, 1):
        export.pid, other = 100 + rank, 1 - rank
        export.mpi_rank(rank, 2).message("MPI_Sendrecv", 0, 0, other, size=1 + rank)
        export.message("MPI_Sendrecv", 0, 50, other, size=1 + other).message("MPI_Sendrecv", 100, 150, other, size=10)
        export.message("MPI_Recv_init" if rank else "MPI_Send_init", 200, 210, other, request=4)
        for time in (300, 400):
            export.mpi("START_WAIT", "MPI_Start", time, time + 10, requestHandle=4)
            export.mpi("START_WAIT", "MPI_Wait", time + 20, time + 30, requestHandle=4)
        export.mpi("COLLECTIVES", "MPI_Ibarrier", 500 + 200 * rank, 510 + 200 * rank, commHandle=WORLD, requestHandle=5)
        export.mpi("START_WAIT", "MPI_Wait", 520 + 200 * rank, 800, requestHandle=5)
    assert traffic_of(export.write(path)) == [(0, 1, 4, 211), (1, 0, 2, 12)]
    assert sums_of(path)["MPI_Sendrecv"] == (4, 200)
    assert len(transfers_of(path, "receive")) == 6
    # The barrier moves on only once rank 1 waits for it too.
    assert ask("report", path)["waits"]["other_collective_ns"] == 200


def test_payloads_of_nccl_describe_its_kernels(path):
    assert transfers_of(nccl_pair().write(path), "collective", "send", "receive") == [
        *[("collective", "ncclDevKernel_AllGather_RING_LL", 2000)] * 2,
        ("receive", "ncclDevKernel_SendRecv", 512), ("send", "ncclDevKernel_SendRecv", 512)]
    assert traffic_of(path) == [(0, 1, 1, 512)]


def test_payloads_as_json(path):
    export = Export().range("ncclAllReduce", 0, 100, jsonText='{"NCCL communicator ID":7,"Message size [bytes]":4096}')
    export.call("cuLaunchKernelEx", 10, 20, 1).kernel("ncclDevKernel_AllReduce_Sum", 200, 300, 1)
    assert transfers_of(export.write(path), "collective") == [("collective", "ncclDevKernel_AllReduce_Sum", 4096)]


@pytest.mark.parametrize("example", EXAMPLES)
def test_index_and_jobs_change_nothing(path, tmp_path, example):
    check_that_index_and_jobs_change_nothing(example(path), tmp_path)


def test_the_environment_and_the_command_stay_in_the_file(path, tmp_path):
    export = training_step().add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value=f"HF_TOKEN={SECRET}")
    export.add("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE", value=f'RANK="{SECRET}"')
    export.add("META_DATA_CAPTURE", name="PROCESS_0:ARGUMENT_0", value=f"--token={SECRET}")
    export.add("PROCESSES", globalPid=global_id(100), pid=100, name=f"train --token={SECRET}")
    export.range(f"login --password={SECRET}", 0, 10).range(f"HF_TOKEN={SECRET}", 20, None, eventType=34)
    export.add("ProcessStreams", globalPid=global_id(100), contentId=export.string(f"logged in with {SECRET}"))
    check_that_secret_stays_in(export.write(path), tmp_path / "out")


def test_compressed_piped_and_journalled_files_are_read_and_left_alone(path, tmp_path):
    odd = training_step().write(path.with_name("a?b#c%20.sqlite"), "PRAGMA journal_mode = WAL")
    content = odd.read_bytes()
    packed = tmp_path / "report.gz"
    packed.write_bytes(gzip.compress(content))
    assert sums_of(odd) == sums_of(packed) == sums_of("-", stdin=content) == STEP
    assert list(odd.parent.iterdir()) == [odd] and odd.read_bytes() == content


def test_strings_need_no_key_and_tables_no_place(path):
    filler = "".join(f"CREATE TABLE filler{number} ({'x' * 300});" for number in range(300))
    training_step().write(path, f"""ALTER TABLE StringIds RENAME TO old; {filler} VACUUM;
                                    CREATE TABLE StringIds AS SELECT * FROM old ORDER BY id DESC;""")
    assert b"StringIds" not in path.read_bytes()[:65536]
    assert sums_of(path) == STEP


def test_nothing_in_the_file_is_run(path, tmp_path):
    endless = "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT * FROM n"
    assert sums_of(training_step().write(path, f"CREATE VIEW OSRT_API AS {endless}")) == STEP
    computed = training_step().write(tmp_path / "computed", "CREATE TABLE OSRT_API (end, start AS (zeroblob(1e9)))")
    assert "cannot be read" in ranksight("info", computed, status=1).stderr


def test_damaged_rows_are_counted(path):
    export = training_step().kernel("k", 20, 10).kernel("k", "soon", 10).call("c", 0, 2**63 - 1)
    export.on_stream("KERNEL", 0, 10, demangledName=999).write(path)
    assert sums_of(path) == STEP
    assert warnings(ask("info", path)) == {"damaged_record": 4}


def test_an_export_without_events_says_so(path):
    assert warnings(ask("info", Export().write(path))) == {"no_events": 1}


def test_a_cut_or_damaged_database_is_refused_without_quoting_it(path, tmp_path):
    content = training_step().write(path).read_bytes()
    path.write_bytes(content[:-100])
    assert "cut short" in ranksight("info", path, status=1).stderr
    spoil = f"PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'CREATE {SECRET}' WHERE name = 'NVTX_EVENTS'"
    message = ranksight("info", training_step().write(tmp_path / "spoilt", spoil), status=1).stderr
    assert "export the report again" in message and SECRET not in message
