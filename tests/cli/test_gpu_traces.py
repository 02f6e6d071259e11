"""PyTorch's and XLA's traces, as they really come."""

import json

import pytest
from secrecy import all_that_is_made
from simulated_gpus import ALL_REDUCE, START, play, write
from support import ask, ranksight, rows_by_name, warnings


def job(steps=6, **options):
    def program(rank, _step):
        rank.kernel(1500 if rank.rank == 2 else 1000)
        rank.all_reduce(100, range(4))
        rank.item()

    return play(program, 4, steps, **options)


def kernels(rank, name="gemm"):
    return [event for event in rank.events if event["name"] == name]


def expect_slow_rank(report, steps=6, ranks=(2,)):
    [finding] = report["findings"]
    assert (finding["kind"], finding["ranks"], finding["function"]) == ("slow_rank", list(ranks), "gemm")
    assert finding["saving_ns"] == pytest.approx(steps * 500_000, rel=0.02)


def test_profiling_windows_of_one_run(tmp_path):
    for window in range(2):
        played = job()
        for event in (event for rank in played for event in rank.events):
            event["ts"] += window * 60_000_000
            if event["name"].startswith("ProfilerStep#"):
                event["name"] = f"ProfilerStep#{int(event['name'][13:]) + 20 * window}"
        write(tmp_path, played, f"node_{{}}.{window}.pt.trace.json")
    report = ask("report", tmp_path)
    expect_slow_rank(report, 12)
    assert not report["partial"] and not report["warnings"] and report["iterations"]["count"] == 12
    assert "(outside recorded calls)" not in rows_by_name(ask("profile", tmp_path))


@pytest.mark.parametrize("has_fields", [True, False])
@pytest.mark.parametrize("skew", [0, 700_000])
def test_a_rank_that_lacks_the_first_collective(tmp_path, has_fields, skew):
    played = job(has_fields=has_fields)
    for rank in played:
        for number, event in enumerate(kernels(rank, ALL_REDUCE) if has_fields else []):
            event["args"]["Seq"] = 100 + number
        # Collectives of one length would fit in any alignment.
        for number, event in enumerate(kernels(rank, ALL_REDUCE)):
            event["dur"] -= 15 * (number * number % 5)
    played[1].events.remove(kernels(played[1], ALL_REDUCE)[0])
    for event in played[1].events:
        event["ts"] += skew
    report = ask("report", write(tmp_path, played))
    assert ("clock_skew" in warnings(report)) == (skew > 0)
    assert [row["collective_ns"] for row in report["waits"]["by_rank"]] == pytest.approx(
        [3_000_000, 2_500_000, 0, 3_000_000], abs=1000)


def test_one_rank_of_many_does_not_pass_waiting_off_as_moving_data(tmp_path):
    report = ask("report", write(tmp_path, job()[:1], world=1024))
    [finding] = report["findings"]
    assert (finding["kind"], finding["weak"], report["partial"]) == ("exposed_communication", True, True)
    assert "includes any waiting" in finding["text"] and "1,024" in " ".join(report["notes"])


@pytest.mark.parametrize("pid_of", [lambda rank, pid: pid, lambda rank, pid: f"[rank {rank}] {pid % 4100 > 3}{pid > 9}",
                                    lambda rank, pid: 10_000 * rank + pid], ids=["as they are", "labelled", "offset"])
def test_ranks_merged_into_one_file(tmp_path, pid_of):
    events = [{**event, "pid": pid_of(rank.rank, event["pid"])} for rank in job() for event in rank.events]
    merged = {"distributedInfo": {"rank": 0, "world_size": 4}, "traceEvents": events}
    (tmp_path / "all.json").write_text(json.dumps(merged))
    report = ask("report", tmp_path)
    expect_slow_rank(report)
    assert not report["warnings"] and report["run"]["ranks"] == 4


def test_merged_ranks_with_one_pid_for_all_gpus_are_not_read_in_silence(tmp_path):
    events = [{**event, "pid": event["pid"] * (event["pid"] > 9)} for rank in job() for event in rank.events]
    (tmp_path / "all.json").write_text(json.dumps({"deviceProperties": [], "traceEvents": events}))
    assert "mixed_ranks" in warnings(ask("info", tmp_path))


def test_a_host_whose_pid_is_its_gpus_number(tmp_path):
    played = job()
    for event in played[2].events:
        event["pid"] = 2
    expect_slow_rank(ask("report", write(tmp_path, played)))
    assert [lane["kind"] for lane in ask("info", tmp_path)["lanes"] if lane["rank"] == 2] == ["thread", "gpu"]


def test_kernels_at_time_0_are_skipped(tmp_path):
    played = job()
    played[0].events.insert(0, {**kernels(played[0])[0], "ts": 0})
    played[3].events.append({**kernels(played[3])[0], "ts": 0, "dur": START})
    report = ask("report", write(tmp_path, played))
    expect_slow_rank(report)
    assert warnings(report) == {"timeless_event": 2}


@pytest.mark.parametrize("nth, length", [(1, 900_000), (1, 2**32), (5, 2**32)])
def test_a_kernel_of_absurd_length_is_cut_short(tmp_path, nth, length):
    played = job()
    kernels(played[0], ALL_REDUCE)[nth]["dur"] = length
    played[0].events.sort(key=lambda event: event["pid"])
    report = ask("report", write(tmp_path, played))
    assert warnings(report)["absurd_length"] == 1 and report["run"]["span_ns"] < 11_000_000
    assert report["findings"][0]["ranks"] == [2]


def test_labels_are_in_the_json_profile_and_in_no_share(tmp_path):
    played = job()
    for rank in played:
        rank.event("Trace", "PyTorch Profiler (0)", 0, rank.now, "Spans", "PyTorch Profiler")
        for event in kernels(rank, ALL_REDUCE):
            rank.events.append({**event, "cat": "gpu_user_annotation", "name": "nccl:all_reduce", "args": {},
                                "ts": event["ts"] - 0.001, "dur": event["dur"] + 0.002})
    expect_slow_rank(report := ask("report", write(tmp_path, played)))
    assert [row["name"] for row in report["gpu_communication"]] == [ALL_REDUCE]
    assert {"PyTorch Profiler (0)", "ProfilerStep#0"} <= rows_by_name(ask("profile", tmp_path)).keys()
    assert "Profiler" not in ranksight("profile", tmp_path).stdout
    assert "PyTorch Profiler" not in ranksight("report", tmp_path).stdout


@pytest.mark.parametrize("name", [
    "ncclKernel_AllReduce_RING_LL_Sum_float(ncclDevComm*, unsigned long, ncclWork*)", "ncclDevKernel_Generic_4",
    "void rcclGenericKernel<1, false>(ncclDevComm*)", "rccl_main_kernel(ncclDevComm*, unsigned long, ncclWork*)",
    "void vllm::cross_device_reduce_2stage<__nv_bfloat16, 8>(vllm::RankData*)", "mscclKernel_Sum_hip_bfloat16_LL",
    "void deep_ep::intranode::dispatch<8, 768, 8192>(int4*)", "void flashinfer::allreduce_fusion_kernel_oneshot<1>()"])
def test_communication_is_known_by_its_name(tmp_path, name):
    played = job(has_fields=False)
    for event in (event for rank in played for event in kernels(rank, ALL_REDUCE)):
        event["name"] = name
    expect_slow_rank(ask("report", write(tmp_path, played)))


def test_fields_say_more_than_a_name(tmp_path):
    played = job()
    for event in (event for rank in played for event in kernels(rank, ALL_REDUCE)):
        event["name"] = "our_own_kernel"
    expect_slow_rank(ask("report", write(tmp_path, played)))


def test_one_xla_process_with_four_gpus(tmp_path):
    def named(what, pid, tid, name):
        return {"ph": "M", "name": what, "pid": pid, "tid": tid, "args": {"name": name}}

    events = [named("process_name", 701, 0, "/host:CPU"),
              {"ph": "X", "pid": 701, "tid": 1, "ts": START, "dur": 9, "name": "f"}]
    for rank in job(has_fields=False):
        pid = rank.rank + 1
        events += [named("process_name", pid, 0, f"/device:GPU:{rank.rank}"),
                   named("thread_name", pid, 13, "Stream #13(Compute)"), named("thread_name", pid, 99, "XLA Modules"),
                   {"ph": "X", "pid": pid, "tid": 99, "ts": START, "dur": rank.now, "name": "jit_step"}]
        events += [{"ph": "X", "pid": pid, "tid": 13, **{key: event[key] for key in ("ts", "dur", "name")}}
                   for event in rank.events if event["cat"] == "kernel"]
    (tmp_path / "host.trace.json").write_text(json.dumps({"traceEvents": events}))
    expect_slow_rank(report := ask("report", tmp_path), ranks=[0])
    assert report["summary"].startswith("GPU 2 of rank 0") and [gpu["device"] for gpu in report["gpus"]] == [0, 1, 2, 3]


@pytest.mark.parametrize("to", ["chrome", "otf2"])
def test_an_export_is_still_a_gpu_job(tmp_path, to):
    ranksight("export", write(tmp_path / "run", job()), "--to", to, "-o", tmp_path / "out")
    expect_slow_rank(ask("report", tmp_path / "out"))


def test_horovods_tensors_are_no_ranks_and_get_no_verdict(tmp_path):
    events = [{"ph": phase, "name": "NEGOTIATE_ALLREDUCE", "pid": pid, "ts": time * pid}
              for pid in (1, 2, 3) for phase, time in (("B", 10), ("E", 900))]
    (tmp_path / "timeline.json").write_text(json.dumps(events))
    report = ask("report", tmp_path)
    assert (report["run"]["ranks"], report["findings"], list(warnings(report))) == (1, [], ["no_workers"])
    assert report["summary"] != "Nothing stands out."


def test_the_environment_in_a_trace_goes_nowhere(tmp_path):
    secret = "hf_madeUpToken0123456789"
    environment = {"PATH": "/bin", "HF_TOKEN": secret}
    played = job()
    played[0].events += [{"ph": "M", "name": "environment", "pid": 0, "args": environment},
                         {"ph": "i", "name": "start", "pid": 4100, "tid": 4100, "ts": START,
                          "args": {"env": environment}}]
    kernels(played[0])[0]["args"].update(
        environ=environment, HF_TOKEN=secret, job={"vars": environment, "list": [f"HF_TOKEN={secret}"]}, shape="kept",
        token=secret, argv=["train.py", secret], started=f"train.py --hf-token {secret}")
    run = write(tmp_path / "run", played, metadata={"env": environment})
    made = all_that_is_made(run, tmp_path / "made", [500_000])
    assert b"kept" in made and secret.encode() not in made


def test_a_credential_under_a_harmless_name_goes_nowhere(tmp_path):
    made_up = "MadeUp0123456789" * 2
    played = job()
    kernels(played[0])[0]["args"].update(
        a="hf_" + made_up, b=f"with ghp_{made_up}.", c=["Bearer " + made_up], d=f"https://me:{made_up}@host/x",
        layer="hf_transformer_Layer_forward_attention_block", source="https://host:8080/kept@2")
    kernels(played[0])[1]["name"] = f"fetch https://me:{made_up}@host/x"
    kernels(played[2])[0]["name"] = f"login hf_{made_up}"
    kernels(played[1])[0]["name"] = f"login --password={made_up}"
    kernels(played[1])[1]["name"] = f"with HF_TOKEN={made_up}"
    kernels(played[0])[0]["args"].update({"db password": made_up, "api key": made_up, "Command Queue": "kept too"})
    kernels(played[3])[0]["name"] = f"GET /x?api_key={made_up}"
    kernels(played[3])[1]["name"] = f"login password={made_up}"
    made = all_that_is_made(write(tmp_path / "run", played), tmp_path / "made", [500_000])
    assert b"hf_transformer_Layer" in made and b"kept@2" in made and b"kept too" in made
    assert made_up.encode() not in made


def test_names_that_only_speak_of_credentials_stay_apart(tmp_path):
    names = ["Radio Bearer Setup", "Radio Bearer Release", "Radio Bearer ReconfigurationComplete",
             "Radio Bearer RECONFIGURATION_COMPLETE", "load PRIVATE KEY-file", "load PRIVATE KEY-ring",
             "cc --std=c99", "cc --std=c11", "run --env=prod", "bench --num-token 128", "sort --sort-key filename",
             "step MAX_TOKEN=1 prefill", "--command build"]
    events = [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 10 * at, "dur": 5} for at, name in enumerate(names)]
    (path := tmp_path / "trace.json").write_text(json.dumps(events))
    assert set(names) <= {row["name"] for row in ask("profile", path)["rows"]}


def test_details_are_there_after_a_report_that_has_left_them_out(tmp_path):
    run = write(tmp_path / "run", job())
    expect_slow_rank(report := ask("report", run))
    assert "grid" in ask("stack", run, "--at", "500us")["lanes"][1]["details"][0]
    assert ask("report", run) == report
