"""A job runs the same under the recorder, and its recording is true."""

import re
import sqlite3
import sys

import pytest
from building import call, compiled, mpis, needs_mpi
from recording import RECORD, calls, each_mpi, expect_all_matched, mpi_of, recorded, timeline, traffic
from support import BUILD, ask, finding_leaks, ranksight, warnings

pytestmark = needs_mpi


def legal(mpi, *more):
    return compiled(mpi.tool("mpicc"), "legal.c", *more)


def expect_same_run(folder, mpi, *command, **options):
    """Returns the recording. Each rank prints all at once, so that their words do not mingle."""
    command = ("sh", "-c", 'words=$("$@") && echo "$words"', "sh", *command)
    plain = call(*mpi.launch(2), *command, cwd=folder, **options)
    assert sorted(recorded(folder, mpi, 2, *command, **options).stdout.split()) == sorted(plain.stdout.split())
    return folder / "run"


@each_mpi
@pytest.mark.parametrize("case, barriers, flows", [
    ("goodbye", None, {(1, 0): (1, 4)}),
    ("long_jump", 10, {}),
    ("returned_errors", 10, {}),
    ("copies", 10, {(0, 1): (1, 4)}),
    ("unseen_start", 10, {}),
])
def test_legal_mpi_runs_the_same_and_is_recorded(tmp_path, mpi, case, barriers, flows):
    run = expect_same_run(tmp_path, mpi, legal(mpi), case)
    assert (calls(run).get("MPI_Barrier"), traffic(run)) == (barriers, flows)
    expect_all_matched(run)


def endings(mpi):
    return compiled(mpi.tool("mpicc"), "endings.c", "-O2")


@each_mpi
def test_every_wait_and_test_gives_the_error_that_it_would_have_given(tmp_path, mpi):
    expect_same_run(tmp_path, mpi, endings(mpi), "errors")


@each_mpi
@pytest.mark.parametrize("case", ["handler", "seen_and_freed", "seen_and_awaited", "freed", "cancelled", "persistent",
                                  "truncated", "truncated_request", "freed_any_source", "freed_any_tag",
                                  "truncated_any_source_any_tag"])
def test_a_message_that_ends_unusually_is_recorded_once_and_shifts_no_other(tmp_path, mpi, case):
    recorded(tmp_path, mpi, 2, endings(mpi), case)
    ranksight("export", tmp_path / "run", "--to", "sqlite", "-o", tmp_path / "run.db")
    counts = dict(sqlite3.connect(tmp_path / "run.db").execute("SELECT operation, count(*) FROM transfers GROUP BY 1"))
    assert (counts["send"], counts["receive"]) == (6, 6)
    expect_all_matched(tmp_path / "run")


@each_mpi
def test_a_freed_wildcard_gets_the_message_that_it_took_and_a_cancelled_send_is_none(tmp_path, mpi):
    cancelling = compiled(mpi.tool("mpicc"), "cancelling.c", "-shared", "-fPIC")
    recorded(tmp_path, mpi, 3, "sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:$1" exec "$0"',
             compiled(mpi.tool("mpicc"), "wildcards.c"), cancelling)
    receives = [row for row in timeline(tmp_path / "run")[0] if row.operation == "receive"]
    assert [(row.peer, row.bytes) for row in sorted(receives, key=lambda row: row.begin)] == [
        (2, 0), (2, 20), (2, 21), (2, 22), (1, 0), (1, 10), (1, 11), (1, 12)]
    assert traffic(tmp_path / "run") == {(1, 0): (4, 34), (2, 0): (4, 64)}
    expect_all_matched(tmp_path / "run")


@each_mpi
def test_an_exception_ends_its_call_and_sends_nothing(tmp_path, mpi):
    run = expect_same_run(tmp_path, mpi, compiled(mpi.tool("mpicxx"), "throwing.cpp"))
    paths = {tuple(row["path"]): row["calls"] for row in ask("profile", run, "--tree")["rows"]}
    assert (paths["main", "MPI_Send"], paths["main", "MPI_Barrier"], traffic(run)) == (2, 10, {})


@each_mpi
def test_fortran_may_ignore_a_status_in_a_program_that_c_started(tmp_path, mpi):
    run = expect_same_run(tmp_path, mpi, compiled(mpi.tool("mpif90"), "mixed.f90"))
    assert traffic(run) == {(0, 1): (1, 4)}
    expect_all_matched(run)


@each_mpi
def test_each_send_that_shares_a_handle_ends_once(tmp_path, mpi):
    run = expect_same_run(tmp_path, mpi, legal(mpi), "shared_handles")
    ranksight("export", run, "--to", "sqlite", "-o", tmp_path / "run.db")
    ends = sqlite3.connect(tmp_path / "run.db").execute("SELECT bytes FROM transfers WHERE operation = 'send_complete'")
    assert sorted(ends) == [(4,), (8,), (12,)]


def test_sessions_and_the_messages_of_mpi_4_are_recorded(tmp_path_factory):
    mpi = mpi_of("mpich")
    run = expect_same_run(tmp_path_factory.mktemp("session"), mpi, legal(mpi), "session")
    assert calls(run)["MPI_Barrier"] == 10
    expect_all_matched(run)
    run = expect_same_run(tmp_path_factory.mktemp("large"), mpi, legal(mpi), "large_counts")
    assert calls(run)["MPI_Allreduce"] == 2 and traffic(run) == {(0, 1): (3, 12 + 4 + 32), (1, 0): (1, 4)}
    expect_all_matched(run)


def test_a_spawned_job_is_kept_apart_from_its_parent(tmp_path):
    mpi = mpi_of("openmpi")
    run = expect_same_run(tmp_path, mpi, legal(mpi), "spawn", env={"OMPI_MCA_btl_tcp_if_include": "lo"})
    answer = ask("info", run)
    assert (answer["ranks"], warnings(answer), calls(run)["MPI_Barrier"]) == (2, {"spawned_jobs": 1}, 10)
    children = ask("profile", run / re.search("'(.*)'", answer["warnings"][0]["text"])[1])
    called = {row["name"] for row in children["rows"] if row["calls"]}
    assert called == {"MPI_Init", "MPI_Comm_disconnect", "MPI_Finalize"}


@each_mpi
@pytest.mark.parametrize("missing", [0, 1])
def test_a_partly_recorded_job_runs_as_usual_and_gets_no_all_clear(tmp_path, mpi, missing):
    launcher, *one = mpi.launch(1)
    parts = [[*one, *([] if rank == missing else RECORD), legal(mpi), "broadcast"] for rank in (0, 1)]
    assert call(launcher, *parts[0], ":", *parts[1], cwd=tmp_path).stdout.split().count("42") == 2
    text = " ".join(ranksight("report", tmp_path / "run").stdout.split())
    assert "Nothing stands out" not in text and f"no recording of rank {missing} of" in text


@each_mpi
@pytest.mark.parametrize("place", ["preloaded", "linked"])
def test_another_tool_and_the_recorder_both_see_the_calls(tmp_path, mpi, place):
    tool = compiled(mpi.tool("mpicc"), "other_tool.c", "-shared", "-fPIC")
    program, env = (legal(mpi), {"LD_PRELOAD": str(tool)}) if place == "preloaded" else (legal(mpi, "other_tool.c"), {})
    assert recorded(tmp_path, mpi, 2, program, "barriers", env=env).stdout.split().count("5") == 2
    assert calls(tmp_path / "run") == {"MPI_Init": 2, "MPI_Barrier": 10, "MPI_Finalize": 2}


@each_mpi
def test_each_module_of_an_interpreter_keeps_the_routines_that_it_would_have_had(tmp_path, mpi):
    real, stubs, late = (compiled(compiler, "plugin.c", "-O2", "-shared", "-fPIC", flag) for compiler, flag in
                         ((mpi.tool("mpicc"), "-DEARLY"), ("cc", "-DSTUBS"), (mpi.tool("mpicc"), "-DLATE")))
    script = (f"from ctypes import CDLL; stubs, real = CDLL('{stubs}'), CDLL('{real}'); real.start(); real.broadcast();"
              f"print(stubs.add(), real.has_new_routine(), CDLL('{late}').has_new_routine()); real.stop()")
    run = expect_same_run(tmp_path, mpi, sys.executable, "-c", script)
    assert calls(run) == {"MPI_Init": 2, "MPI_Bcast": 2, "MPI_Finalize": 2}


def test_a_file_of_the_program_is_not_written_through_a_reused_descriptor(tmp_path):
    run = expect_same_run(tmp_path, mpis()[0], legal(mpis()[0]), "reused_descriptor")
    assert (tmp_path / "own0").stat().st_size == 0 and warnings(ask("info", run))["recording_stopped"] == 2


def test_a_program_with_address_sanitizer_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("ASAN_OPTIONS")
    program = legal(mpis()[0], "-fsanitize=address")
    run = expect_same_run(tmp_path, mpis()[0], *finding_leaks(mpis()[0].family), program, "barriers")
    assert calls(run)["MPI_Barrier"] == 10


def test_the_recorder_needs_and_offers_nothing_of_cxx():
    for library in (BUILD / "lib" / "ranksight").glob("*.so"):
        needed = re.findall(r"NEEDED.*\[(.*?)[.-]", call("readelf", "-d", library).stdout)
        assert "libc" in needed and set(needed) <= {"libc", "libm", "libdl", "libpthread", "ld"}
        assert " _Z" not in call("nm", "-D", library).stdout
