"""What is not one whole run is never read as one."""

import gzip
import json
import lzma
import os
import shutil

import pytest
from building import call, needs_mpi
from hpctoolkit_writer import Line, write_legacy
from simulated import in_lockstep
from support import BUILD, EXAMPLES, FIXTURES, ask, mpiexec, ranksight, warnings

SECOND = 1_000_000
SPOILERS = {
    "empty": lambda path: path.write_bytes(b""),
    "dangling": lambda path: (path.unlink(), path.symlink_to("gone")),
    "zeros": lambda path: path.write_bytes(bytes(5000)),
    "undecodable": lambda path: path.write_bytes(lzma.compress(path.read_bytes())[:30]),
}


def cycle(folder, name, start=0, ranks=range(4), world=4, pid=100, step=0, work=10):
    """One profiling cycle of a PyTorch job. `name` has {} for the rank; without `world`, the files have no rank."""
    folder.mkdir(exist_ok=True)
    for rank in ranks:
        calls = [(f"ProfilerStep#{step}", 0, 100), (f"work{work}", 5, work + rank), ("gloo:all_reduce", 80, 10)]
        events = [{"ph": "X", "name": function, "pid": pid + rank, "tid": pid + rank, "ts": start + at, "dur": length}
                  for function, at, length in calls]
        header = {"distributedInfo": {"rank": rank, "world_size": world}} if world else {"deviceProperties": []}
        (folder / name.format(rank)).write_text(json.dumps({**header, "traceEvents": events}))
    return folder


def answer(*arguments, **options):
    """The profile's rows, and the warnings' counts."""
    profile = ask("profile", *arguments, **options)
    return profile["rows"], warnings(profile)


def told(code, *arguments, **options):
    return next(one["text"] for one in ask("report", *arguments, **options)["warnings"] if one["code"] == code)


def refusal(*arguments):
    return ranksight("info", *arguments, status=1).stderr


def copied(source, tmp_path):
    return shutil.copytree(source, tmp_path / "run")


def lines_of_four_ranks(tmp_path):
    lines = [Line(rank, 0, [(10, ("main",)), (20 + rank, ("main", "solve")), (40, ())]) for rank in range(4)]
    write_legacy(tmp_path / "run", lines, merged=False)
    return tmp_path / "run"


def named_ranks(tmp_path):
    (tmp_path / "run").mkdir()
    return in_lockstep(tmp_path / "run", lambda rank, step: {"work": 10})  # the files are equal


def one_log(name):
    def make(tmp_path):
        (tmp_path / "run").mkdir()
        (tmp_path / "run" / name).write_bytes(gzip.decompress((FIXTURES / "mpe" / f"{name}.gz").read_bytes()))
        return tmp_path / "run"
    return make


# How to make a run, and the file of its last rank.
RANK_FILES = {
    "pytorch": (lambda tmp_path: cycle(tmp_path / "run", "rank{}.json"), "rank3.json"),
    "chrome": (named_ranks, "rank3.json"),
    "gasnet": (lambda tmp_path: copied(EXAMPLES / "gasnet_stencil", tmp_path), "trace-3"),
    "hpctoolkit": (lines_of_four_ranks, "*-000003-*"),
}
ALL_FILES = {
    **RANK_FILES,
    "otf2": (lambda tmp_path: copied(FIXTURES / "otf2" / "eztrace_split_comm", tmp_path), "*.otf2"),
    "paraver": (lambda tmp_path: copied(FIXTURES / "paraver" / "two_ranks", tmp_path), "run.prv"),
    "slog2": (one_log("subcomm.slog2"), "*.slog2"),
    "clog2": (one_log("subcomm.clog2"), "*.clog2"),
    "recording": (lambda tmp_path: copied(FIXTURES / "recording" / "version1", tmp_path), "*rank1.rsrec"),
}


def run_and_file(kind, tmp_path):
    make, pattern = ALL_FILES[kind]
    run = make(tmp_path)
    return run, next(run.glob(pattern))


@pytest.mark.parametrize("kind", RANK_FILES)
@pytest.mark.parametrize("how", SPOILERS)
def test_a_rank_whose_file_is_unusable_is_missing(kind, how, tmp_path):
    run, last = run_and_file(kind, tmp_path)
    SPOILERS[how](last)
    assert warnings(ask("info", run)).items() >= {"missing_ranks": 1, "unusable_file": 1}.items()
    assert "rank 3 " in told("missing_ranks", run) and str(last) in told("unusable_file", run)


@pytest.mark.parametrize("kind, pattern", [("pytorch", "rank[02].json"), ("chrome", "rank[02].json"),
                                           ("gasnet", "trace-[02]"), ("hpctoolkit", "*-00000[02]-*")])
def test_absent_ranks_are_named(kind, pattern, tmp_path):
    run, _ = run_and_file(kind, tmp_path)
    for path in run.glob(pattern):
        path.unlink()
    assert warnings(ask("info", run))["missing_ranks"] == 2 and "ranks 0,2 " in told("missing_ranks", run)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read everything")
def test_an_unreadable_rank_is_missing(tmp_path):
    run, last = run_and_file("chrome", tmp_path)
    last.chmod(0)
    assert answer(run)[1] == {"missing_ranks": 1, "unusable_file": 1}


@pytest.mark.parametrize("text", ["[ ]", '{"traceEvents": []}'])
def test_a_rank_without_events_is_missing(text, tmp_path):
    run, last = run_and_file("chrome", tmp_path)
    last.write_text(text)
    assert "rank 3 " in told("missing_ranks", run)


def test_the_size_of_the_world_tells_of_the_last_ranks(tmp_path):
    assert "ranks 2-1023 of the job's 1,024" in told("missing_ranks", cycle(tmp_path, "{}", ranks=[0, 1], world=1024))


def test_allocation_reports_tell_of_their_missing_nodes(tmp_path):
    assert "allocation report of ranks 0,2-3 " in told("missing_ranks", EXAMPLES / "gasnet_stencil" / "mem-1")


@pytest.mark.parametrize("spoil", [os.unlink, SPOILERS["empty"], SPOILERS["dangling"]])
def test_an_otf2_rank_without_its_events_is_missing(spoil, tmp_path):
    run = copied(FIXTURES / "otf2" / "synthetic_skew_declared", tmp_path)
    spoil(run / "traces" / "5.evt")
    assert "rank 5 of the job's 8" in told("missing_ranks", run)


def test_a_paraver_task_without_records_is_missing(tmp_path):
    run, trace = run_and_file("paraver", tmp_path)
    trace.write_text(trace.read_text().replace(":2(1:1,2:2),", ":3(1:1,2:2,1:2),"))
    assert "rank 2 of the job's 3" in told("missing_ranks", run)


@pytest.mark.parametrize("kind", ALL_FILES)
def test_other_files_in_the_folder_are_no_loss(kind, tmp_path):
    run, _ = run_and_file(kind, tmp_path)
    whole = answer(run)
    for name, text in {"slurm-17.err": "", "results.json": "[]", "notes": "", "config2.json": '{"a": 1}'}.items():
        (run / name).write_text(text)
    (run / "latest").symlink_to("gone")
    assert answer(run) == whole and "missing_ranks" not in whole[1]


@pytest.mark.parametrize("kind", ALL_FILES)
@pytest.mark.parametrize("suffix, pack", [(".gz", gzip.compress), (".xz", lzma.compress), (".bak", bytes)])
def test_a_copy_counts_once(kind, suffix, pack, tmp_path):
    run, original = run_and_file(kind, tmp_path)
    rows, flaws = answer(run)
    copy = original.with_name(original.name + suffix)
    copy.write_bytes(pack(original.read_bytes()))
    assert answer(run) == (rows, {**flaws, "copied_file": 1})
    assert f"{copy}, a copy of {original}" in told("copied_file", run)


@pytest.mark.parametrize("kind, name", [("pytorch", "rank7.json"), ("chrome", "a.json"), ("gasnet", "old")])
def test_a_copy_may_have_any_name(kind, name, tmp_path):
    run, original = run_and_file(kind, tmp_path)
    rows, flaws = answer(run)
    shutil.copy(original, run / name)
    assert answer(run) == (rows, {**flaws, "copied_file": 1})


def test_a_link_to_a_rank_does_not_take_its_place(tmp_path):
    run, _ = run_and_file("chrome", tmp_path)
    whole = answer(run)
    (run / "latest").symlink_to("rank1.json")
    assert answer(run) == whole


def test_of_a_whole_file_and_a_cut_copy_the_whole_one_is_read(tmp_path):
    run, plain = run_and_file("gasnet", tmp_path)
    rows, _ = answer(run)
    text = plain.read_bytes()
    for plain_part, packed in ((text[:9000], gzip.compress(text)), (text, gzip.compress(text)[:3000])):
        plain.write_bytes(plain_part)
        (run / "trace-3.gz").write_bytes(packed)
        assert answer(run) == (rows, {"copied_file": 1})


def test_copies_beside_a_named_part_of_a_database_count_once(tmp_path):
    run, line = run_and_file("hpctoolkit", tmp_path)
    rows, _ = answer(run)
    line.with_name(line.name + ".gz").write_bytes(gzip.compress(line.read_bytes()))
    assert answer(run / "experiment.xml") == (rows, {"copied_file": 1})


@pytest.mark.parametrize("kind", ["pytorch", "gasnet", "otf2", "paraver"])
@pytest.mark.parametrize("to, name", [("chrome", "cut.json"), ("unmarked", "cut.json"), ("otf2", "cut.otf2")])
def test_an_export_beside_its_trace_is_passed_over(kind, to, name, tmp_path):
    run, _ = run_and_file(kind, tmp_path)
    rows, flaws = answer(run)
    export = run / name
    ranksight("export", run, "--to", "otf2" if to == "otf2" else "chrome", "-o", export)
    if to == "unmarked":
        export.write_text(export.read_text().replace('"ranksightExport":1,', ""))
    assert answer(run) == (rows, {**flaws, "derived_file": 1})
    assert str(export) in told("derived_file", run)
    assert "derived_file" not in answer(export)[1]


def test_two_exports_are_not_one_run(tmp_path):
    run, _ = run_and_file("pytorch", tmp_path)
    for ranks in ("0", "1"):
        ranksight("export", run, "--to", "chrome", "--ranks", ranks, "-o", tmp_path / f"cut{ranks}.json")
    assert f"{tmp_path}/cut0.json and {tmp_path}/cut1.json are both exports" in refusal(tmp_path)


def test_a_log_is_read_in_place_of_its_conversion(tmp_path):
    log = shutil.copy(FIXTURES / "mpe" / "subcomm.clog2.gz", tmp_path)
    shutil.copy(FIXTURES / "mpe" / "subcomm.slog2.gz", tmp_path)
    rows, flaws = answer(log)
    assert answer(tmp_path) == (rows, {**flaws, "derived_file": 1})
    shutil.copy(FIXTURES / "mpe" / "threads.slog2.gz", tmp_path)
    assert "threads.slog2.gz" in refusal(tmp_path)


OLD_RUNS = {
    "other pids": {"start": -20 * SECOND, "pid": 500},
    "the same pids, as in a container": {"start": -20 * SECOND},
    "larger": {"start": -20 * SECOND, "pid": 500, "ranks": range(6), "world": 6},
}


@pytest.mark.parametrize("old", OLD_RUNS)
@pytest.mark.parametrize("ranks", [[0, 1, 2, 3], [0, 1, 3]])
def test_of_two_pytorch_runs_the_last_is_read(old, ranks, tmp_path):
    run = cycle(tmp_path / "run", "a{}.json", ranks=ranks)
    alone = ask("report", run)
    cycle(run, "b{}.json", work=30, **OLD_RUNS[old])
    both = ask("report", run)
    assert warnings(both) == {**warnings(alone), "other_runs": 1}
    assert {**both, "warnings": 0} == {**alone, "warnings": 0}
    assert "a0.json" in told("other_runs", run) and "b0.json" in told("other_runs", run)


@pytest.mark.parametrize("old", [{"start": -3600 * SECOND}, {"start": -5 * SECOND, "world": 8}])
def test_a_file_that_the_last_run_did_not_overwrite_is_left_out(old, tmp_path):
    cycle(tmp_path, "rank{}.json", **old)
    cycle(tmp_path, "rank{}.json", ranks=range(3))
    assert answer(tmp_path)[1] == {"other_runs": 1, "missing_ranks": 1}


def test_a_skewed_clock_makes_no_other_run(tmp_path):
    cycle(tmp_path, "rank{}.json", ranks=range(3))
    assert answer(cycle(tmp_path, "rank{}.json", ranks=[3], start=30 * SECOND))[1] == {}


@pytest.mark.parametrize("world", [4, None])
def test_cycles_of_one_run_join(world, tmp_path):
    for number in range(3):
        cycle(tmp_path, f"w{{}}.{number}.json", start=number * 3600 * SECOND, step=10 * number, world=world)
    info = ask("info", tmp_path)
    assert (info["ranks"], info["calls"], warnings(info)) == (4, 36, {})


def test_a_missing_cycle_is_told(tmp_path):
    cycle(cycle(tmp_path, "a{}.json"), "b{}.json", start=SECOND, step=10, ranks=[0, 1, 3])
    assert "cycles have a file of rank 2," in told("missing_ranks", tmp_path)


def test_runs_of_a_single_process_are_not_ranks(tmp_path):
    rows, _ = answer(cycle(tmp_path, "b.json", ranks=[0], world=None))
    cycle(tmp_path, "a.json", ranks=[0], world=None, start=-20 * SECOND, pid=7, work=30)
    assert answer(tmp_path) == (rows, {"other_runs": 1})


def test_a_process_outside_the_job_is_no_rank(tmp_path):
    rows, _ = answer(cycle(tmp_path, "rank{}.json"))
    assert answer(cycle(tmp_path, "server.json", ranks=[0], world=None, pid=7)) == (rows, {"not_a_rank": 1})


def test_runs_at_the_same_time_are_refused(tmp_path):
    cycle(cycle(tmp_path, "a{}.json"), "b{}.json", pid=500, start=3)
    assert f"{tmp_path}/a0.json and {tmp_path}/b0.json both hold rank 0" in refusal(tmp_path)


def test_runs_whose_clocks_both_start_at_zero_are_refused(tmp_path):
    for name, work in (("a", 10), ("b", 12)):
        (tmp_path / name).mkdir()
        in_lockstep(tmp_path / name, lambda rank, step: {"work": work})
    assert "both hold rank 0" in refusal(tmp_path / "a", tmp_path / "b")


@pytest.mark.parametrize("name, old, new, cause", [
    ("trace-3", "stencil-4108", "stencil-9", "the jobs are"),
    ("trace-3", "node 3 of 4", "node 3 of 8", "4 and 8 nodes"),
    ("trace-3", "Dec 25 15:25", "Dec 24 15:25", "apart"),
    ("trace-3.old", "pid=", "pid=1", "node 3 is there twice"),
    ("mem-3.old", "pid: ", "pid: 1", "node 3 is there twice"),
])
def test_two_gasnet_runs_are_refused(name, old, new, cause, tmp_path):
    run, _ = run_and_file("gasnet", tmp_path)
    (run / name).write_text((run / name.removesuffix(".old")).read_text().replace(old, new))
    assert cause in refusal(run) and str(run / name) in refusal(run)


def test_gasnet_statistics_beside_a_trace_are_no_other_run(tmp_path):
    run, trace = run_and_file("gasnet", tmp_path)
    whole = answer(run)
    (run / "stats-3").write_text("".join(line for line in trace.read_text().splitlines(True) if line.startswith("3>")))
    assert answer(run) == whole


def test_a_gasnet_node_of_which_only_scraps_are_left_is_missing(tmp_path):
    run, trace = run_and_file("gasnet", tmp_path)
    trace.write_text("".join(trace.read_text().splitlines(True)[-300:]))
    assert "rank 3 of the job's 4" in told("missing_ranks", run)


def test_the_lines_of_two_hpctoolkit_runs_are_refused(tmp_path):
    run, _ = run_and_file("hpctoolkit", tmp_path)
    write_legacy(tmp_path / "other", [Line(3, 0, [(10**12, ("main",)), (10**12 + 5, ())])], merged=False)
    next((tmp_path / "other").glob("*.hpctrace")).rename(run / "old-000003-000-a8c01a67-77-0.hpctrace")
    assert "old-000003-000-a8c01a67-77-0.hpctrace" in refusal(run)


def test_a_paraver_trace_takes_its_own_labels(tmp_path):
    run, _ = run_and_file("paraver", tmp_path)
    whole = answer(run)
    (run / "other.pcf").write_text((run / "run.pcf").read_text().replace("Running", "Wrong"))
    assert answer(run) == whole


def test_the_cache_follows_the_files_that_are_passed_over(tmp_path):
    run, last = run_and_file("chrome", tmp_path)
    last.unlink()
    for _ in range(2):
        assert [warnings(ask("report", run)) for _ in range(2)] == [{}] * 2
        last.touch()
        assert [warnings(ask("report", run)) for _ in range(2)] == [{"missing_ranks": 1, "unusable_file": 1}] * 2
        last.unlink()


def test_every_spelling_shares_an_entry_and_gets_its_own_names(tmp_path):
    run = cycle(tmp_path / "d", "rank{}.json", ranks=range(12), world=12)
    (run / "rank2.json").write_text((run / "rank2.json").read_text()[:-2])
    (tmp_path / "link").symlink_to("d")
    cache = tmp_path / "cache"
    files = sorted(f"d/{path.name}" for path in run.iterdir())
    entries = set()
    for arguments, folder in ((["d"], "d"), (["./d"], "./d"), (["d/"], "d"), (["link"], "link"), ([run], run),
                              (files, "d"), (["d/rank%.json"], "d")):
        assert told("cut_file", *arguments, "--cache", cache, cwd=tmp_path).endswith(f"({folder}/rank2.json)")
        entries |= {(path.name, path.stat().st_ino) for path in cache.iterdir()}
    assert len(entries) == 1


@needs_mpi
@pytest.mark.parametrize("command", ["report", "profile"])
def test_many_processes_choose_the_same_files(command, tmp_path):
    run = cycle(cycle(tmp_path / "run", "a{}.json"), "b{}.json", start=-20 * SECOND, pid=500, work=30)
    (run / "a3.json").write_text("")
    shutil.copy(run / "a1.json", run / "copy.json")
    alone = ranksight(command, run)
    assert answer(run)[1] == {"copied_file": 1, "missing_ranks": 1, "other_runs": 1, "unusable_file": 1}
    team = call(*mpiexec(3), BUILD / "bin" / "ranksight-mpi", command, run, "--cache", tmp_path / "cache")
    assert (team.stdout, team.stderr) == (alone.stdout, alone.stderr)


@pytest.mark.parametrize("start, gap, ranks", [(1_700_000_000, 90_000, 1), (1_700_000_000, 100, 2), (5000, 90_000, 2)])
def test_dated_files_without_a_rank_are_of_two_runs_if_far_apart(tmp_path, start, gap, ranks):
    for name, seconds in (("one", start), ("other", start + gap)):
        event = {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": seconds * SECOND, "dur": SECOND}
        (tmp_path / f"{name}.json").write_text(json.dumps([event]))
    answer = ask("profile", tmp_path)
    assert {row["name"] for row in answer["rows"] if row["calls"]} == set(["other", "one"][:ranks])
    assert ("other_runs" in warnings(answer)) == (ranks == 1)
