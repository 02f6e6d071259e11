"""The timer library, in real programs."""

import csv

import pytest
from building import call, compiled, mpis, needs_mpi, shared, static
from support import EXAMPLES, ask, ranksight, rows_by_name, warnings

MS = 1_000_000


def run_scopes(folder, *arguments, link=shared, **env):
    program = compiled("c++", "scopes.cpp", *link("ranksight"))
    return call(program, *arguments, env={"RANKSIGHT_OUTPUT": str(folder), **env})


def table_rows(folder):
    (path,) = folder.glob("*.csv")
    return {(row["table"], row["name"]): row for row in csv.DictReader(path.open())}


@pytest.mark.parametrize("link, trace", [(shared, "0"), (static, "1")])
def test_calls_cpu_time_and_heap_are_left_at_exit(tmp_path, link, trace):
    assert not run_scopes(tmp_path, "measure", link=link, RANKSIGHT_TRACE=trace).stderr
    answer = ask("profile", tmp_path)
    rows = rows_by_name(answer)
    assert len(rows) == 1005 and not answer["warnings"]
    assert rows["sleep"]["exclusive_ns"] >= 50 * MS > 5 * rows["sleep"]["exclusive_cpu_ns"]
    assert rows["recurse"]["calls"] == 4 and rows["recurse"]["inclusive_ns"] == rows["recurse"]["exclusive_ns"]
    assert 10 * MS < rows["recurse"]["inclusive_cpu_ns"] <= rows["recurse"]["inclusive_ns"]  # it burns 20 ms
    assert rows["hoard"]["max_heap_bytes"] >= 100 << 20 > 10 * rows["main"]["max_heap_bytes"]
    assert rows["main"]["inclusive_ns"] == sum(row["exclusive_ns"] for row in rows.values())
    assert ["main", *["recurse"] * 4] in [row["path"] for row in ask("profile", tmp_path, "--tree")["rows"]]
    assert ask("info", tmp_path)["calls"] == 1008
    ranksight("index", tmp_path, "-o", tmp_path / "run.rsight")
    assert ask("profile", tmp_path / "run.rsight") == answer
    assert ask("info", tmp_path / "run.rsight")["calls"] == 1008
    if trace == "1":
        assert ask("find", tmp_path, "--name", "recurse")["count"] == 4
    else:
        assert "RANKSIGHT_TRACE=1" in ranksight("find", tmp_path, "--name", "recurse", status=1).stderr


def test_the_tables_agree_with_the_recording_and_keep_names_as_text(tmp_path):
    run_scopes(tmp_path, "measure", "report", RANKSIGHT_DOCUMENTATION_URL="docs")
    tables, rows = table_rows(tmp_path), rows_by_name(ask("profile", tmp_path))
    for table, field in (("local", "exclusive_ns"), ("overall", "inclusive_ns")):
        assert float(tables[table, "main"]["mean_s"]) == pytest.approx(rows["main"][field] / 1e9, rel=0.01, abs=2e-6)
    assert int(tables["memory", "hoard"]["max_heap_kib"]) == rows["hoard"]["max_heap_bytes"] // 1024
    assert 0 < float(tables["cost", ""]["mean_s"]) < float(tables["total", ""]["mean_s"])
    assert ("local", "'=<b>\"x\"</b>") in tables
    page = next(tmp_path.glob("*.html")).read_text()
    assert '<a href="docs/routine%201.html">routine 1</a>' in page and "<b>" not in page


def test_threads_lose_no_call_and_those_that_end_leave_their_lanes_to_others(tmp_path):
    run_scopes(tmp_path, "threads")
    assert rows_by_name(ask("profile", tmp_path))["work"]["calls"] == 120_000
    assert len(ask("info", tmp_path)["lanes"]) <= 5


def test_wrong_exits_are_repaired_and_reported(tmp_path):
    told = run_scopes(tmp_path, "faults").stderr
    answer = ask("profile", tmp_path, "--tree")
    assert sorted(row["path"] for row in answer["rows"]) == [
        ["main"], ["main", "after"], ["main", "outer"], ["main", "outer", "forgotten"], ["main", "right"]]
    for words in ("`forgotten` had no exit", "`outer` had no enter", "`rihgt` was taken", "`main` had no exit"):
        assert words in told and any(words in warning["text"] for warning in answer["warnings"])


def test_a_forked_child_leaves_its_parents_recording_alone(tmp_path):
    run_scopes(tmp_path, "fork", RANKSIGHT_TRACE="1")
    answer = ask("profile", tmp_path)
    assert list(rows_by_name(answer)) == ["parent"] and not answer["warnings"]


@pytest.mark.parametrize("launcher", [{}, {"PMI_RANK": "0", "PMI_JOBID": "the same"}])
def test_a_second_run_never_mixes_with_the_first(tmp_path, launcher):
    for case in ("measure", "fork"):
        run_scopes(tmp_path / "one", case, **launcher)
        call(compiled("c++", "scopes.cpp", *shared("ranksight")), case, cwd=tmp_path, env=launcher)
    answer = ask("profile", tmp_path / "one")
    assert list(rows_by_name(answer)) == ["parent"] and warnings(answer) == {"other_runs": 1}
    assert len(list(tmp_path.glob("ranksight-run-*"))) == 2


@needs_mpi
def test_fortran_ranks_merge_the_union_of_their_routines_and_get_a_verdict(tmp_path):
    mpi = mpis()[0]
    call(*mpi.launch(5), compiled(mpi.tool("mpif90"), "routines.f90", *shared("ranksight-mpi")), cwd=tmp_path)
    (folder,) = tmp_path.iterdir()
    tables = table_rows(folder)
    assert [tables["local", "rare"][field] for field in ("calls", "min_s", "min_rank")] == ["0.2", "0.000000", "0"]
    assert tables["local", "work"]["max_rank"] == "1" and tables["local", "work"]["calls"] == "5.0"
    report = ask("report", folder)
    assert [report["findings"][0][field] for field in ("kind", "ranks", "function", "weak")] == [
        "slow_rank", [1], "work", True]
    assert report["run"]["ranks"] == 5 and not report["warnings"]


@needs_mpi
@pytest.mark.parametrize("link", [shared, static])
def test_under_the_recorder_timers_and_mpi_share_a_timeline(tmp_path, link):
    mpi = mpis()[0]
    program = compiled(mpi.tool("mpicc"), EXAMPLES / "timers" / "solver.c", *link("ranksight-mpi"))
    ranksight("record", "-o", tmp_path, "--", *mpi.launch(2), program)
    rows = {tuple(row["path"]): row for row in ask("profile", tmp_path, "--tree")["rows"]}
    assert rows["solve", "reduce", "MPI_Allreduce"]["calls"] == rows["solve", "relax"]["calls"] == 80
    assert rows["solve", "relax"]["exclusive_cpu_ns"] > 0 and ("local", "relax") in table_rows(tmp_path)
    assert len(list(tmp_path.glob("*.rsrec"))) == 2
