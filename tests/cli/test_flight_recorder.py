"""Dumps of PyTorch's flight recorder."""

import gzip
import os
import pickle

import pytest
from flight_recorder_writer import MS, START, Job, as_json, lacking_rank_2
from secrecy import all_that_is_made
from support import ask, ranksight, rows_by_name, warnings


def only_active(entries):
    return [entry for entry in entries if entry["state"] != "completed"]


def hang_in(folder):
    """The ranks at fault, and the text."""
    (finding,) = ask("report", folder)["findings"]
    assert finding["kind"] == "unfinished"
    return finding["ranks"], finding["text"]


@pytest.mark.parametrize("encode", [as_json, lambda dump: gzip.compress(as_json(dump)),
                                    *(lambda dump, n=n: pickle.dumps(dump, n) for n in range(2, 6))])
def test_names_the_rank_the_collective_and_the_line(tmp_path, encode):
    folder = lacking_rank_2().write(tmp_path, encode)
    assert " ".join(ranksight("report", folder).stdout.split()).startswith(
        "The job did not finish: rank 2 never entered `nccl:all_reduce` number 5 of process group 0 (default_pg), "
        "which ranks 0-1,3 called at train.py:88 in `step`.")
    report = ask("report", folder)
    assert [report["findings"][0][key] for key in ("ranks", "function", "place")] == [
        [2], "nccl:all_reduce", "train.py:88"]
    assert (report["run"]["format"], report["run"]["ranks"], report["run"]["calls"]) == ("flight_recorder", 4, 19)


def test_a_list_of_several_batches_in_a_pickle_is_read_whole(tmp_path):
    assert ask("info", Job(1).call(times=2500).write(tmp_path))["calls"] == 2500


def test_blames_the_root_and_not_a_rank_that_waits_in_another_group(tmp_path):
    job = Job(pair=[2, 3]).call().call(group="pair").wait([0, 1]).wait([3], "all_gather", group="pair")
    ranks, text = hang_in(job.write(tmp_path))
    assert ranks == [2]
    assert "rank 2 never entered `nccl:all_gather` number 2 of process group pair" in text


def test_a_call_behind_a_stuck_one_is_no_cause(tmp_path):
    job = Job(3, a=[0, 1], b=[1, 2]).call().wait([1], group="b").wait([0, 1], group="a")
    ranks, text = hang_in(job.write(tmp_path))
    assert ranks == [2] and "which on rank 1 is queued behind another call" in text


@pytest.mark.parametrize("keep", [lambda entries: entries[-3:], only_active])
def test_a_dump_that_has_lost_its_older_entries(tmp_path, keep):
    job = Job(pair=[2, 3]).call(times=9).call(group="pair", times=5).wait([0, 1, 3])
    ranks, text = hang_in(job.write(tmp_path, keep=keep))
    assert ranks == [2] and "rank 2 never entered `nccl:all_reduce` number 10 of" in text


@pytest.mark.parametrize("keep", [lambda entries: entries, only_active])
def test_a_rank_that_the_others_left_behind(tmp_path, keep):
    ranks, text = hang_in(Job().call().call(ranks=[0, 2, 3]).wait([1]).write(tmp_path, keep=keep))
    assert ranks == [1] and "rank 1 never finished `nccl:all_reduce` number 2" in text


@pytest.mark.parametrize("remains", [None, b"", "cut"])
def test_a_rank_without_a_usable_dump(tmp_path, remains):
    job = Job().call().wait([0, 1, 2])
    job.write(tmp_path, without=[3])
    if remains is not None:
        (tmp_path / "nccl_trace_rank_3").write_bytes(remains and pickle.dumps(job.dump(3))[:-20])
    ranks, text = hang_in(tmp_path)
    assert ranks == [3] and "rank 3 left no dump, and may never have entered `nccl:all_reduce` number 2" in text
    assert warnings(ask("info", tmp_path))["missing_ranks"] == 1


def test_a_rank_known_to_be_missing_counts_before_one_without_a_dump(tmp_path):
    assert hang_in(lacking_rank_2().write(tmp_path, without=[0]))[0] == [2]


@pytest.mark.parametrize(("odd", "words"), [({"name": "broadcast"}, "`nccl:broadcast` with 1,024"),
                                            ({"size": 512}, "`nccl:all_reduce` with 512 elements of Float")])
def test_ranks_that_disagree(tmp_path, odd, words):
    ranks, text = hang_in(Job().call().wait([0, 1, 2]).wait([3], **odd).write(tmp_path))
    assert ranks == [3]
    assert "disagree on collective number 2" in text and f"but rank 3 called {words}" in text


def test_an_earlier_disagreement_explains_a_later_wait(tmp_path):
    job = Job().call(ranks=[0, 1, 3], size=8).call(ranks=[2]).wait([0, 1, 3])
    ranks, text = hang_in(job.write(tmp_path))
    assert ranks == [2] and "disagree on collective number 1" in text


def test_an_all_to_all_may_differ_in_size(tmp_path):
    job = Job().call("all_to_all", [0, 1], size=8).call("all_to_all", [2, 3]).wait([0, 1, 2])
    assert "rank 3 never entered" in hang_in(job.write(tmp_path))[1]


def test_a_send_without_its_receive(tmp_path):
    job = Job(pipe=[1, 3]).call().message(1, "to", 3, "pipe").message(3, "from", 1, "pipe")
    ranks, text = hang_in(job.message(1, "to", 3, "pipe", state="started").write(tmp_path))
    assert ranks == [3] and "rank 3 never posted the receive for `nccl:send` in process group pipe" in text
    assert ask("matrix", tmp_path)["traffic"] == [{"from": 1, "to": 3, "messages": 1, "bytes": 4096}]


def test_a_receive_of_another_size(tmp_path):
    job = Job(2).message(0, "to", 1, state="started").message(1, "from", 0, state="started", size=2)
    assert "disagree on the size of a message" in hang_in(job.write(tmp_path))[1]


def test_of_a_batch_only_the_message_that_lacks_its_partner_counts(tmp_path):
    job = Job(3).batch(1, [("from", 0), ("to", 2)], "started").batch(0, [("to", 1)], "completed")
    assert hang_in(job.write(tmp_path))[0] == [2]


@pytest.mark.parametrize("job", [
    Job(2).message(0, "to", 1, state="started").message(1, "to", 0, state="started"),
    Job(2, other=[0, 1]).wait([0]).wait([0, 1], group="other").wait([1])])
def test_a_deadlock(tmp_path, job):
    ranks, text = hang_in(job.write(tmp_path))
    assert ranks == [0, 1] and "deadlock: rank 0 waits for 1, which waits for 0" in text


def test_all_entered_and_none_finished(tmp_path):
    _, text = hang_in(Job().call().wait([0, 1, 2, 3]).write(tmp_path))
    assert "all its members entered `nccl:all_reduce` number 2" in text and "never entered" not in text


@pytest.mark.parametrize(("is_over", "words"), [(False, "wait in"), (True, "gave up in")])
def test_gloo_while_it_waits_and_after_its_timeout(tmp_path, is_over, words):
    ranks, text = hang_in(Job(backend="gloo").call(times=4).call(ranks=[0, 1, 3], retired=is_over).write(tmp_path))
    assert ranks == [2] and f"Ranks 0-1,3 {words} `gloo:all_reduce` number 5" in text


def test_gloo_does_not_claim_that_all_members_entered(tmp_path):
    job = Job(backend="gloo", trio=[0, 1, 2]).call().wait([0, 1], group="trio")
    assert "do not list the group's members" in hang_in(job.write(tmp_path))[1]


@pytest.mark.parametrize("keep", [lambda entries: entries, lambda entries: entries[-2:], only_active])
@pytest.mark.parametrize("job", [
    Job(pair=[0, 1]).call(times=3).call(group="pair"),
    Job(backend="gloo", pair=[0, 1]).call(times=3).call(group="pair"),
    Job(2).call().batch(0, [("to", 1), ("from", 1)], "completed").batch(1, [("from", 0), ("to", 0)], "completed")])
def test_a_healthy_job_gets_no_hang_and_no_all_clear(tmp_path, job, keep):
    report = ask("report", job.write(tmp_path, keep=keep))
    assert report["findings"] == [] and report["summary"].startswith("These dumps show no hang. They cannot tell")
    assert set(report["efficiency"].values()) == {None} and set(report["clock_offsets_ns"]) == {0}


def test_calls_have_their_measured_lengths_and_no_others(tmp_path):
    job = Job(2).call(times=3, duration_ms=25.0).call("broadcast", duration_ms=0.5)
    profile = ask("profile", job.write(tmp_path / "timed"))
    assert {row["name"]: (row["calls"], row["inclusive_ns"]) for row in profile["rows"]} == {
        "nccl:all_reduce": (6, 150 * MS), "nccl:broadcast": (2, MS)}
    assert warnings(profile) == {}
    assert "nccl:all_reduce" in ask("frame", tmp_path / "timed", "--width", 10)["names"]
    untimed = ask("profile", Job(2).call(times=3).write(tmp_path / "untimed"))
    assert rows_by_name(untimed)["nccl:all_reduce"]["inclusive_ns"] == 0 and "no_durations" in warnings(untimed)


def test_an_open_call_lasts_until_the_dumps_end(tmp_path):
    job = Job(2, own=[1]).wait([0]).call(group="own", times=4)
    (lane, _) = ask("stack", job.write(tmp_path), "--at", "25ms")["lanes"]
    assert lane["stack"] == ["nccl:all_reduce"] and '"sequence":1' in lane["details"][0]


@pytest.mark.parametrize("command", ["info", "profile", "report", "matrix"])
def test_an_index_and_any_jobs_give_the_same_answers(tmp_path, command):
    job = Job(pair=[2, 3]).call(duration_ms=1.5).message(0, "to", 1).wait([0, 1]).wait([3], group="pair")
    folder = job.write(tmp_path / "dumps")
    ranksight("index", folder, "-o", tmp_path / "index")
    answer = ranksight(command, folder, "--format", "json", "--jobs", 1).stdout
    assert ranksight(command, folder, "--format", "json", "--jobs", 4, "--cache", tmp_path / "other").stdout == answer
    assert ranksight(command, tmp_path / "index", "--format", "json").stdout == answer.replace("/dumps", "/index")


@pytest.mark.parametrize("protocol", range(2, 6))
def test_a_pickle_that_would_run_code_is_refused(tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    (tmp_path / "rank_0").write_bytes(pickle.dumps({**Job().call().dump(0), "more": Trap()}, protocol))
    assert "names or calls Python code" in ranksight("report", tmp_path / "rank_0", status=1).stderr
    assert not (tmp_path / "sprung").exists()


def swollen():
    shape = [1] * 3000
    return pickle.dumps({"version": "2", "pg_config": {}, "entries": [{"input_sizes": [shape] * 3000}] * 3000})


@pytest.mark.parametrize(("content", "words"), [
    (swollen(), "repeats its values too often"),
    (b"\x80\x02U\x11pg_config version" + b"](" * 100_000, "nested too deeply"),
    (b"\x80\x02U\x11pg_config versionr\xff\xff\xff\xff.", "not numbered in order"),
    (b"\x80\x02U\x11pg_config versionh\x07.", "refers to a value that it lacks"),
    (pickle.dumps([Job().call().dump(0)]), "not the dictionary of one rank"),
    (as_json(Job().call().dump(0))[:-9], "cut short")], ids=range(6))
def test_a_file_that_cannot_be_used(tmp_path, content, words):
    (tmp_path / "rank_0").write_bytes(content)
    assert words in ranksight("info", tmp_path, status=1).stderr


def test_other_pickles_are_no_dumps(tmp_path):
    (tmp_path / "rank_0").write_bytes(pickle.dumps({"version": 1, "entries": [1.5]}))
    assert "not a recognised trace" in ranksight("info", tmp_path / "rank_0", status=1).stderr


def test_a_damaged_entry_is_counted(tmp_path):
    info = ask("info", Job(1).call().call(time_created_ns="soon").call().write(tmp_path))
    assert (info["calls"], warnings(info)["damaged_record"]) == (2, 1)


def test_ranks_come_from_the_names(tmp_path):
    job = lacking_rank_2()
    for rank in range(4):
        (tmp_path / f"job77_dump_{rank}.json").write_bytes(as_json(job.dump(rank)))
    assert hang_in(tmp_path)[0] == [2]
    assert "unknown_rank" in warnings(ask("info", "-", stdin=as_json(job.dump(0))))
    (tmp_path / "job77_dump_1.json").rename(tmp_path / "pid_4711.json")
    assert "End the name in that rank" in ranksight("info", tmp_path, status=1).stderr
    (tmp_path / "pid_4711.json").rename(tmp_path / "rank2")
    assert "both dumps of rank 2" in ranksight("info", tmp_path, status=1).stderr


def test_a_dump_left_over_from_an_earlier_run_is_refused(tmp_path):
    lacking_rank_2().write(tmp_path, without=[2])
    Job().call(time_created_ns=START - 86_400_000 * MS).write(tmp_path, without=[0, 1, 3])
    assert "rank_2 ends" in ranksight("report", tmp_path, status=1).stderr


def test_no_secret_gets_out(tmp_path):
    def with_secret(dump):
        return pickle.dumps({**dump, "nccl_comm_state": {"c": {"HF_TOKEN": "hf_madeUp"}}, "argv": ["hf_madeUp"]})

    job = Job(2).call(duration_ms=2.0, thread_name="python --token hf_madeUp").wait([0])
    made = all_that_is_made(job.write(tmp_path / "dumps", with_secret), tmp_path / "made", [MS])
    assert b"train.py:88" in made and b"madeUp" not in made
