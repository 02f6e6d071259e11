"""`profile --by-site`, and the collectives of `matrix`."""

import csv

import pytest
from building import compiled, line_of, mpis, needs_mpi
from hpctoolkit_writer import Line, write_v4
from recording import recorded
from simulated import chrome_job
from support import EXAMPLES, FIXTURES, ask, ranksight

NESTED = [("solve", 0, 100), ("MPI_Allreduce", 10, 30), ("MPI_Send", 15, 5), ("MPI_Allreduce", 50, 10),
          ("output", 100, 50), ("write", 110, 20), ("MPI_Allreduce", 135, 5)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, mpi = tmp_path_factory.mktemp("sited"), mpis()[0]
    recorded(folder, mpi, 2, compiled(mpi.tool("mpicc"), "sited.c"))
    return folder / "run"


def row_at(mark, *arguments):
    (row,) = (row for row in ask("profile", "--by-site", *arguments)["rows"]
              if row["line"] == line_of("sited.c", mark))
    assert row["file"].endswith("sited.c")
    return row


@needs_mpi
@pytest.mark.parametrize("mark, name, calls, size", [
    ("late send", "MPI_Send", 1, 100), ("long receive", "MPI_Recv", 1, 100), ("halo send", "MPI_Isend", 6, 60),
    ("halo wait", "MPI_Waitall", 6, 60), ("small sum", "MPI_Allreduce", 6, 48),
    ("large sum", "MPI_Allreduce", 2, 8000)])
def test_each_line_has_its_own_calls_and_bytes(run, mark, name, calls, size):
    row = row_at(mark, run)
    assert (row["name"], row["calls"], row["bytes"]) == (name, calls, size)


@needs_mpi
@pytest.mark.parametrize("edges", [(1, 2), (-1, 1), (1, 5)])
def test_a_call_that_the_window_cuts_keeps_its_line(run, edges):
    (call,) = ask("find", run, "--name", "MPI_Recv")["occurrences"]
    begin, end = call["begin_ns"], call["end_ns"]
    first, last = (max(0, begin + edge * (end - begin) // 4) for edge in edges)
    row = row_at("long receive", run, "--from", f"{first}ns", "--until", f"{last}ns")
    assert row["time_ns"] == pytest.approx(min(end, last) - max(begin, first), rel=1e-3)
    assert (row["calls"], row["time"]["max_rank"], row["time"]["min_ns"]) == (int(first <= begin), 0, 0)


def test_without_lines_a_row_is_a_call_and_its_caller_and_the_outermost_counts(tmp_path):
    job = chrome_job(tmp_path, [NESTED, NESTED[:2]])
    rows = ask("profile", job, "--by-site")["rows"]
    assert [(row["name"], row["caller"], row["calls"], row["time_ns"], row["file"]) for row in rows] == [
        ("MPI_Allreduce", "solve", 3, 70_000, None), ("write", "output", 1, 20_000, None),
        ("MPI_Allreduce", "output", 1, 5_000, None)]
    assert rows[0]["time"] == {"mean_ns": 35_000, "min_ns": 30_000, "min_rank": 1, "max_ns": 40_000, "max_rank": 0}
    (only,) = csv.DictReader(ranksight("profile", job, "--by-site", "--ranks=1", "--format=csv").stdout.splitlines())
    assert [only[field] for field in ("name", "caller", "calls", "time_ns")] == ["MPI_Allreduce", "solve", "1", "30000"]
    assert "95.0 us in communication and I/O" in ranksight("profile", job, "--by-site").stdout.replace("µ", "u")


def test_samples_have_times_and_no_counts(tmp_path):
    stacks = [("main",), ("main", "MPI_Barrier"), ("main", "MPI_Barrier", "spin"), ("main",), ("main",)]
    write_v4(tmp_path / "db", [Line(0, 0, [(1000 * at, stack) for at, stack in enumerate(stacks)])])
    (row,) = ask("profile", tmp_path / "db", "--by-site")["rows"]
    assert (row["name"], row["caller"], row["time_ns"], row["calls"]) == ("MPI_Barrier", "main", 2000, None)


def test_by_site_is_no_tree():
    assert "one of them" in ranksight("profile", EXAMPLES / "eztrace_allreduce", "--by-site", "--tree", status=2).stderr


@pytest.mark.parametrize("command", [["profile", "--by-site"], ["matrix"]])
@pytest.mark.parametrize("trace", [FIXTURES / "recording" / "version2", FIXTURES / "otf2" / "eztrace_split_comm",
                                   FIXTURES / "mpe" / "subcomm.slog2.gz", FIXTURES / "paraver" / "two_ranks",
                                   EXAMPLES / "gasnet_stencil"], ids=lambda path: path.name)
def test_workers_and_an_index_change_nothing(tmp_path, trace, command):
    answer = ask(*command, trace, "--jobs=1")
    assert answer.get("rows") or answer["collectives"]
    assert ask(*command, trace, "--jobs=3") == answer
    ranksight("index", trace, "-o", tmp_path / "run.rsight")
    assert {**ask(*command, tmp_path / "run.rsight"), "warnings": []} == {**answer, "warnings": []}


@needs_mpi
def test_the_matrix_tells_what_moved_in_collectives(run, tmp_path):
    collectives = ask("matrix", run)["collectives"]
    assert collectives[0] == {"name": "MPI_Allreduce", "calls": 8, "bytes": 8048}
    assert {"name": "MPI_Barrier", "calls": 2, "bytes": 0} in collectives
    assert ask("matrix", run, "--ranks=1")["collectives"][0]["bytes"] == 4024
    assert ask("report", run, "--html", tmp_path / "page.html")["collectives"] == collectives
    assert "<h3>Collectives" in (tmp_path / "page.html").read_text()


def test_a_run_of_collectives_alone_is_not_said_to_have_no_traffic(tmp_path):
    text = ranksight("matrix", chrome_job(tmp_path, [NESTED[:2]] * 2)).stdout
    assert "MPI_Allreduce" in text and "were recorded" not in text
