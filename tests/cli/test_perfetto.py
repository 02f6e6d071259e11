"""Perfetto's protobuf traces."""

import gzip
import json
import random
import shutil
import subprocess
import zlib

import pytest
from perfetto_writer import (BEGIN, BOOT_TIME, CLEARED, COUNTER, END, INSTANT, MAIN, MONOTONIC, NEEDS_STATE, REAL_TIME,
                             Fixed, arguments, call, event, interned, message, packet, process, rocprofv3, snapshot,
                             thread, track)
from secrecy import all_that_is_made
from support import ask, cmake_value, ranksight, warnings
from viewing import served

pytestmark = pytest.mark.skipif(cmake_value("PROTOZERO_INCLUDE_DIR").endswith("NOTFOUND"),
                                reason="this build has no protozero")

NESTED = MAIN + event(1000, BEGIN, 2, "solve") + call(1100, 1400, 2, "sweep") + event(2000, END, 2)
NESTED_TIMES = {"solve": (1, 1000, 700), "sweep": (1, 300, 300)}


@pytest.fixture(name="write")
def write_fixture(tmp_path):
    def write(*parts, name="trace"):
        (tmp_path / name).write_bytes(b"".join(parts))
        return tmp_path / name
    return write


def times(trace, *options):
    return {row["name"]: (row["calls"], row["inclusive_ns"], row["exclusive_ns"])
            for row in ask("profile", trace, *options)["rows"] if row["calls"]}


def lanes(trace):
    return [(lane["rank"], lane["name"], lane["kind"]) for lane in ask("info", trace)["lanes"]]


def details(trace, time):
    return json.loads(ask("stack", trace, "--at", f"{time}ns")["lanes"][0]["details"][-1])


def overlay(trace):
    with served(trace) as client:
        return client.get("overlay")


def notes(trace, lane):
    with served(trace) as client:
        return json.dumps(client.get("nesting", lane=lane)["notes"])


def test_nested_calls(write):
    info = ask("info", write(NESTED))
    assert [info[key] for key in ("format", "ranks", "span_ns", "origin_ns", "warnings")] == [
        "perfetto", 1, 1000, "1000", []]
    assert times(write(NESTED)) == NESTED_TIMES
    assert set(ask("frame", write(NESTED), "--width", 10)["names"]) == {"solve", "sweep"}


def test_events_and_descriptors_come_in_any_order(write):
    packets = [event(1400, END, 2, sequence=2), event(1000, BEGIN, 2, "solve"), event(2000, END, 2),
               event(1100, BEGIN, 2, "sweep", sequence=2), MAIN]
    assert times(write(*packets)) == NESTED_TIMES and lanes(write(*packets)) == [(0, "main", "thread")]


def test_processes_are_ranks_and_tracks_are_lanes_with_the_main_thread_first(write):
    trace = write(process(9, 200), thread(8, 200, 200), MAIN, thread(3, 100, 7, "wrapped"), track(4, "io", 2),
                  track(5, "pool", 1), track(6, "unused", 1), *(call(0, 10, uuid, "f") for uuid in (8, 5, 4, 3, 2)))
    assert [lane[:2] for lane in lanes(trace)] == [(0, "main"), (0, "wrapped"), (0, "main: io"), (0, "pool"),
                                                   (1, "thread 200")]


def test_each_sequence_has_its_own_names_and_defaults_until_it_clears_them(write):
    def start(name, uuid, sequence):
        return packet(CLEARED, (59, [(11, [(11, uuid)])]), interned(2, {1: name}), sequence=sequence)

    def first_name(begin, end, sequence):
        return (event(begin, BEGIN, None, None, (10, 1), beside=[NEEDS_STATE], sequence=sequence) +
                event(end, END, beside=[NEEDS_STATE], sequence=sequence))

    trace = write(MAIN, thread(3, 100, 101), start("a", 2, 1), start("b", 3, 2), first_name(0, 10, 1),
                  first_name(0, 20, 2), start("c", 2, 1), first_name(30, 60, 1), packet((42, 1), sequence=2),
                  first_name(70, 80, 2))
    assert times(trace) == {"a": (1, 10, 10), "b": (1, 20, 20), "c": (1, 30, 30)}
    assert warnings(ask("info", trace)) == {"lost_packets": 1}


def test_a_call_on_a_threads_own_track_may_be_ended_by_another_sequence(write):
    trace = write(MAIN, packet(CLEARED, (59, [(11, [(11, 2)])])), event(1000, BEGIN, None, "solve"),
                  event(1100, BEGIN, None, "sweep", *arguments(n=1)), event(1400, END, None, None, *arguments(m=2)),
                  event(2000, END, 2, sequence=2))
    assert times(trace) == NESTED_TIMES and details(trace, 200) == {"n": 1, "m": 2}


def test_a_full_buffer_is_told_of(write):
    assert warnings(ask("info", write(NESTED, packet((35, [(1, [(18, 12)])]))))) == {"lost_packets": 1}


def test_clocks_are_turned_into_the_main_one(write):
    increments = (1, [(1, 64), (2, 5), (3, 1), (4, 1000)])
    trace = write(MAIN, packet(snapshot({BOOT_TIME: 10**6, MONOTONIC: 1000})),
                  packet(CLEARED, (59, [(58, 64)]), snapshot({MONOTONIC: 5000}, increments), sequence=2),
                  event(1, BEGIN, 2, "own", sequence=2), packet((8, 2), (60, [(1, 7)]), sequence=2),
                  event(4, END, 2, sequence=2), event(20_000, BEGIN, 2, "mixed", beside=[(58, MONOTONIC)]),
                  event(1_020_000, END, 2))
    assert times(trace) == {"own": (1, 6000, 6000), "mixed": (1, 1000, 1000)}
    assert ask("info", trace)["origin_ns"] == "1005000"


def test_clocks_that_nothing_ties_together_are_told_of(write):
    trace = write(NESTED, event(5, INSTANT, 2, "x", beside=[(58, MONOTONIC)]))
    assert warnings(ask("info", trace)) == {"unrelated_clocks": 1}


def test_hosts_that_started_apart_are_put_on_one_clock(write, tmp_path):
    for rank, boot in ((0, 10**12), (1, 7 * 10**14)):
        write(packet(snapshot({BOOT_TIME: boot, REAL_TIME: 17 * 10**17})), MAIN,
              call(boot + 50 * rank, boot + 100, 2, "f"), name=f"rank{rank * 2}_results.pftrace")
    found = ask("find", tmp_path, "--name", "f")
    assert [(one["rank"], one["begin_ns"]) for one in found["occurrences"]] == [(0, 0), (2, 50)]
    assert warnings(found) == {"missing_ranks": 1}


@pytest.mark.parametrize("clocks, status", [(packet(snapshot({BOOT_TIME: 0, REAL_TIME: 17 * 10**17})), 1), (b"", 0)],
                         ids=["one clock", "unknown clocks"])
def test_files_that_are_surely_of_two_runs_are_refused(write, tmp_path, clocks, status):
    write(clocks, NESTED, name="monday")
    write(clocks, MAIN, call(10**9, 10**9 + 5, 2, "f"), name="tuesday")
    assert ("two runs" if status else "clocks seem to differ") in ranksight("info", tmp_path, status=status).stderr


@pytest.mark.parametrize("skew, status", [(10**9, 0), (10**12, 1)])
def test_the_clocks_of_hosts_may_be_somewhat_apart(write, tmp_path, skew, status):
    for rank, boot in enumerate((10**12, 7 * 10**14)):
        write(packet(snapshot({BOOT_TIME: boot, REAL_TIME: 17 * 10**17 + skew * rank})), MAIN,
              call(boot, boot + 100, 2, "f"), name=f"rank{rank}.pftrace")
    assert ("two runs" if status else "clocks seem to differ") in ranksight("info", tmp_path, status=status).stderr


def by_zstd(content):
    if not shutil.which("zstd"):
        pytest.skip("there is no zstd")
    return message((1, [(133, subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout)]))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: message((1, [(50, zlib.compress(content))])), by_zstd])
def test_compressed_files_and_packets(write, pack):
    noise = packet((900, random.Random(1).randbytes(300_000)))
    assert times(write(pack(NESTED + noise + call(3000, 3005, 2, "last")))) == {**NESTED_TIMES, "last": (1, 5, 5)}


def test_legacy_events_with_times_of_their_own(write):
    def legacy(delta, phase, name=None, *more):
        return packet((11, [(1, delta), (23, name), (6, [(2, ord(phase)), *more])]))

    trace = write(packet(CLEARED, (44, [(1, 5), (2, 5), (5, "old"), (6, 1000)])), legacy(0, "B", "outer"),
                  legacy(1, "X", "whole", (3, 2)), legacy(0, "X", "elsewhere", (3, 1), (19, 6)),
                  legacy(1, "b", "request", (6, 9)), legacy(2, "e", None, (6, 9)), legacy(6, "E"))
    assert times(trace) == {"outer": (1, 10_000, 8000), "whole": (1, 2000, 2000), "elsewhere": (1, 1000, 1000)}
    assert lanes(trace) == [(0, "old", "thread"), (0, "thread 6", "thread")]
    assert "request" in notes(trace, 0)


def test_arguments_are_details(write):
    values = {"n": -3, "on": True, "rate": 0.5, "shape": [2, {"unit": "a \"b\""}]}
    by_id = (4, [(1, 1), (17, 1)])
    trace = write(MAIN, packet(interned(3, {1: "mode"})), packet(interned(29, {1: "fast"})),
                  event(0, BEGIN, 2, "f", *arguments(**values), by_id), event(10, END, 2, None, *arguments(found=1)))
    assert details(trace, 5) == {**values, "mode": "fast", "found": 1}


def test_instants_counters_and_flows_are_annotations(write):
    flow = (47, Fixed(77))
    trace = write(MAIN, thread(3, 100, 101), track(4, "heap", 1, (8, [(4, 1024), (5, 1)])),
                  call(50, 60, 3, "take", flow), call(0, 10, 2, "give", flow), call(20, 30, 2, "lone", (47, Fixed(5))),
                  event(40, INSTANT, 2, "tick"), event(1, COUNTER, 4, None, (30, 2)),
                  event(2, COUNTER, 4, None, (30, 1)))
    assert (len(lanes(trace)), ask("info", trace)["span_ns"]) == (2, 60)
    shown = overlay(trace)
    assert len(shown["flows"]) == 1
    assert all(word in notes(trace, 0) for word in ("tick", "heap", "2048", "3072"))


@pytest.mark.parametrize(("tracks", "names"), [
    (('STREAM [" 1 "] ', "STREAM [2]"), ["GPU 2 stream 1", "GPU 2 stream 2"]),
    (("COMPUTE Agent [2] QUEUE [1] GPU", "COPY to AGENT [2] THREAD [0] (GPU)"),
     ["GPU 2 copies of thread 0", "GPU 2 queue 1"]),
    (("GPU Kernel Dispatch [0] Queue 1", "GPU Memory Copy to Agent [2] Thread 0"),
     ["GPU 0 copies of thread 0", "GPU 0 queue 1"])])
def test_gpu_tracks_of_rocm_are_gpu_lanes(write, tracks, names):
    trace = write(rocprofv3(*tracks))
    assert lanes(trace) == [(0, "main", "thread"), (0, "THREAD 1 (104)", "thread"), *((0, n, "gpu") for n in names)]
    assert {name: row[1] for name, row in times(trace).items() if not name.startswith("hip")} == {
        "gemm(float*)": 400, "Memcpy HtoD": 100, "Memcpy DtoH": 50}
    assert len(ask("report", trace)["gpus"]) == 1
    assert len(overlay(trace)["flows"]) == 2


def test_the_default_stream_has_a_lane_on_each_gpu_and_its_kernels_may_overlap(write):
    kernels = [call(begin, end, 4, name, (22, "kernel_dispatch"), *arguments(agent=agent))
               for begin, end, name, agent in ((0, 10, "a", 2), (5, 30, "b", 2), (7, 8, "c", 3))]
    trace = write(MAIN, track(4, "STREAM [0]", 1), *kernels)
    assert [name for _, name, _ in lanes(trace)] == ["GPU 2 stream 0", "GPU 3 stream 0"]
    assert {name: row[1] for name, row in times(trace).items()} == {"a": 10, "b": 25, "c": 1}


@pytest.mark.parametrize("command", ["info", "profile", "report"])
def test_an_index_any_jobs_and_little_memory_give_the_same_answers(write, tmp_path, command):
    (tmp_path / "run").mkdir()
    many = b"".join(call(1000 + 10 * n, 1005 + 10 * n, 2, f"f{n % 7}", (47, Fixed(n // 2 + 1))) for n in range(20_000))
    for rank in range(2):
        write(rocprofv3("STREAM [1]", f"STREAM [{rank}]"), many, name=f"run/{rank}.pftrace")
    ranksight("index", tmp_path / "run", "-o", tmp_path / "index")
    answer = ranksight(command, tmp_path / "run", "--format", "json", "--jobs", 1).stdout
    options = ["--format", "json", "--jobs", 4, "--memory", "32M", "--cache", tmp_path / "other"]
    assert ranksight(command, tmp_path / "run", *options).stdout == answer
    assert ranksight(command, tmp_path / "index", "--format", "json").stdout == answer.replace("/run", "/index")


def test_a_cut_file_keeps_what_is_whole(write):
    trace = write(NESTED[:-3])
    assert times(trace) == {"solve": (1, 400, 100), "sweep": (1, 300, 300)}
    assert warnings(ask("info", trace)) == {"cut_file": 1, "unclosed_state": 1}


@pytest.mark.parametrize("bad", [
    packet((8, 1), (11, b"\x0f")), packet((11, [(9, BEGIN)])), event(2**63, BEGIN, 2, "late"),
    event(1, BEGIN, 2, "f", beside=[(58, 70)]), packet((50, b"\x78\x9cnot zlib"))], ids=range(5))
def test_a_damaged_packet_is_skipped_and_counted(write, bad):
    trace = write(MAIN, bad, NESTED)
    assert times(trace) == NESTED_TIMES and warnings(ask("info", trace)) == {"damaged_record": 1}


def test_a_trace_of_ftrace_alone_is_refused_by_name(write):
    trace = write(packet(snapshot({BOOT_TIME: 5})), packet((1, [(1, 0), (2, [(1, 1000), (2, 42)])])))
    refusal = ranksight("info", trace, status=1).stderr
    assert "this Perfetto trace has no track events, only the kernel's ftrace" in refusal and "track_event" in refusal


@pytest.mark.parametrize("content", [
    message((1, [(1, 0), (2, "/host:CPU"), (3, [(1, 5), (2, "python")])])),  # TensorFlow's XSpace
    message((1, [(1, "x"), (2, "Placeholder"), (5, [(1, "dtype")])])),  # and its GraphDef
    message((1, [(1, 3), (2, 4)]), (2, "pprof")), b"\n\n\nPlain text, with a Z.\n" * 50], ids=range(4))
def test_other_files_are_not_taken_for_it(write, content):
    assert "not a recognised trace" in ranksight("info", write(content), status=1).stderr


def test_no_secret_gets_out(write, tmp_path):
    secret = "hf_madeUp"
    hidden = [arguments(HF_HOME=secret), arguments(environment={"home": secret}), arguments(envp=[secret]),
              arguments(line=f"python train.py --key {secret}"), arguments(args=["--key", secret]),
              arguments(item=f"WANDB_API_KEY={secret}"), arguments(name="HF_TOKEN", value=secret),
              arguments(apiToken=secret), arguments(info=f'{{"env": {{"X": "{secret}"}}}}'),
              [(4, [(10, "old"), (8, [(1, 1), (2, "password"), (3, [(8, secret)])])])]]
    trace = write(
        process(1, 100, (2, "python"), (2, secret), (6, f"python {secret}")),
        thread(2, 100, 100, f"run --key={secret}"),
        packet((33, [(1, secret)])), call(0, 10, 2, "plain", *arguments(shape="wide_and_harmless")),
        *(call(10 * n, 10 * n + 9, 2, "f", *values, *arguments(rows=41_999)) for n, values in enumerate(hidden, 1)),
        event(5, INSTANT, 2, "Command line", *arguments(text=secret)), event(6, INSTANT, 2, f"HF_TOKEN={secret}"),
        call(200, 210, 2, f"python train.py --key {secret}"),
        call(220, 230, 2, f"get s3://me:{secret}!--x1@store/data"))
    made = all_that_is_made(trace, tmp_path / "made", range(5, 10 * len(hidden) + 10, 10))
    assert b"wide_and_harmless" in made and b"41999" in made and b"Command line" in made
    assert b"madeUp" not in made
