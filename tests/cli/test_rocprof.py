"""The JSON of rocprofv3."""

import gzip
import json

import pytest
from gpu_profiles import (SECRET, check_that_index_and_jobs_change_nothing, check_that_secret_stays_in, lanes_of,
                          notes_of, sums_of)
from rocprof_writer import BOOTED, CPU, GPU0, GPU1, Results, training_step
from support import ask, ranksight, warnings

STEP = {
    "step": (1, 10_000), "hipLaunchKernel": (1, 500), "gemm(float*)": (1, 3000), "hipMemcpyAsync": (1, 500),
    "Memcpy HtoD": (1, 600), "ncclAllReduce": (1, 300), "ncclDevKernel_Generic_1": (1, 4000),
    "hipDeviceSynchronize": (1, 7100), "hsa_signal_wait_scacquire": (1, 7100),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "100_results.json"


def many_calls(count):
    """More than is parsed at once."""
    results = Results()
    for number in range(count):
        results.call("hipLaunchKernel", 10 * number, 10 * number + 3, args=[{"a": "\\" * (number % 7)}, {"size": 1}])
        results.call("hsa_init", 10 * number + 4, 10 * number + 6)
    return results


def test_lanes_and_calls(path):
    info = ask("info", training_step().write(path))
    assert info.items() >= {"format": "rocprof", "origin_ns": str(BOOTED), "span_ns": 10_000, "warnings": []}.items()
    assert [(lane["name"], lane["kind"], lane["host"]) for lane in info["lanes"]] == [
        ("thread 100", "thread", "node1"), ("GPU 0 stream 5", "gpu", "node1"), ("GPU 0 stream 6", "gpu", "node1"),
        ("GPU 1 stream 5", "gpu", "node1")]
    assert sums_of(path) == STEP
    stack = ask("stack", path, "--at", "3us")["lanes"][0]["stack"]
    assert stack == ["step", "hipDeviceSynchronize", "hsa_signal_wait_scacquire"]
    assert notes_of(path) == [("instant", "loss")]


def test_older_versions_know_no_streams(path):
    results = Results().kernel("k", 0, 10, stream=None).copy(GPU1, CPU, 0, 20).copy(GPU1, GPU0, 5, 30)
    assert lanes_of(results.write(path)) == [(0, "GPU 0 queue 18"), (0, "GPU 1 copies DtoD"), (0, "GPU 1 copies DtoH")]
    assert sums_of(path) == {"k": (1, 10), "Memcpy DtoH": (1, 20), "Memcpy DtoD": (1, 25)}


@pytest.mark.parametrize("style", [{}, {"indent": 1}, {"sort_keys": True}])
def test_layout_and_packing_do_not_matter(path, style):
    assert sums_of(training_step().write(path, **style)) == STEP
    text = "\ufeff" + many_calls(3000).text(**style)
    piped = sums_of("-", stdin=gzip.compress(text.encode()))
    assert piped == {"hipLaunchKernel": (3000, 9000), "hsa_init": (3000, 6000)}


def test_records_past_the_memory_wait_on_disk(path):
    assert sums_of(many_calls(40_000).write(path, sort_keys=True), "--memory", "32M")["hsa_init"] == (40_000, 80_000)


def test_a_file_for_each_process(tmp_path):
    Results(pid=90).write(tmp_path / "90_results.json")
    training_step(pid=99).write(tmp_path / "99_results.json")
    training_step(pid=100, start=BOOTED + 500).write(tmp_path / "100_results.json")
    found = ask("find", tmp_path, "--name", "step", "--clock", "raw")
    assert [(call["rank"], call["begin_ns"]) for call in found["occurrences"]] == [(0, 0), (1, 500)]
    (tmp_path / "99_results.json").rename(tmp_path / "rank2_results.json")
    (tmp_path / "100_results.json").rename(tmp_path / "rank0_results.json")
    assert [lane for lane in lanes_of(tmp_path) if "thread" in lane[1]] == [(0, "thread 100"), (2, "thread 99")]
    assert warnings(ask("info", tmp_path)) == {"missing_ranks": 1}


def test_several_processes_in_one_file(path):
    path.write_text(json.dumps({"rocprofiler-sdk-tool": [training_step(pid=pid).process for pid in (1, 2)]}))
    assert ask("info", path)["ranks"] == 2


def test_hosts_have_their_own_clocks_and_one_host_has_one(tmp_path):
    first = training_step().write(tmp_path / "a.json")
    info = ask("info", first, training_step(start=5 * BOOTED, host="node2").write(tmp_path / "b.json"))
    assert (info["span_ns"], warnings(info)) == (10_000, {"unaligned_clocks": 1})
    later = training_step(start=5 * BOOTED).write(tmp_path / "c.json")
    assert "two runs" in ranksight("info", first, later, status=1).stderr


def test_index_and_jobs_change_nothing(tmp_path):
    (tmp_path / "run").mkdir()
    for pid in range(1, 4):
        training_step(pid=pid).write(tmp_path / "run" / f"{pid}_results.json")
    check_that_index_and_jobs_change_nothing(tmp_path / "run", tmp_path)


def test_the_command_and_the_arguments_stay_in_the_file(path, tmp_path):
    results = training_step().call("hipMemcpyAsync", 9200, 9300, args=[{"value": SECRET}])
    results.call("hipMemcpyAsync", 9400, 9500, start_timestamp=SECRET)
    results.marker(f"login --api-key {SECRET}", 9600, 9700, 77)
    results.process["metadata"].update(command=["train", f"--token={SECRET}"], config={"output_path": SECRET})
    check_that_secret_stays_in(results.write(path), tmp_path / "out")


def test_damaged_records_are_counted(path):
    results = many_calls(3000).kernel("k", 20, 10).kernel("k", 0, 10, agent=1).copy(2, GPU0, 0, 10)
    calls = results.process["buffer_records"]["hip_api"]
    calls[100]["operation"], calls[1500]["end_timestamp"], calls[2000], calls[2500]["start_timestamp"] = 99, "x", 7, 0
    assert sums_of(results.write(path)) == {"hipLaunchKernel": (2996, 8988), "hsa_init": (3000, 6000)}
    assert warnings(ask("info", path)) == {"damaged_record": 7}


def test_all_before_a_cut_is_kept(path):
    text = many_calls(3000).text()
    path.write_text(text[:text.index(str(BOOTED + 25_003))])
    assert sums_of(path) == {"hipLaunchKernel": (2500, 7500), "hsa_init": (3000, 6000)}
    assert warnings(ask("info", path)) == {"cut_file": 1}


def test_results_without_events_say_so(path):
    assert warnings(ask("info", Results().write(path))) == {"no_events": 1}
