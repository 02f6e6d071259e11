"""Findings name the function, the file and the core."""

import pytest
from building import compiled, line_of, needs_mpi
from recording import mpi_of, recorded
from support import FIXTURES, ask

pytestmark = needs_mpi


def run_of(folder, mode):
    mpi = mpi_of("openmpi")
    recorded(folder, mpi, 2, compiled(mpi.tool("mpicc"), "inside.c", "-O2"), mode)
    return folder / "run"


def test_a_slow_ranks_function_and_line(tmp_path):
    findings = ask("report", run_of(tmp_path, "uneven"))["findings"]
    (slow,) = (one for one in findings if one["kind"] in ("slow_rank", "imbalance"))  # a busy machine adds others
    place = f"inside.c:{line_of('inside.c', '/* chemistry */')}"
    assert (slow["ranks"], slow["function"], slow["place"]) == ([1], "chemistry", place)
    assert any("estimated from about" in line for line in slow["evidence"])


def test_ranks_on_one_core_are_not_accused(tmp_path):
    report = ask("report", run_of(tmp_path, "one_core"))
    first = report["findings"][0]
    assert (first["kind"], first["ranks"]) == ("shared_core", [0, 1]) and "--bind-to core" in first["advice"]
    assert "slow_rank" not in [one["kind"] for one in report["findings"]]


def test_mpi_io_has_its_file_and_the_writes_within_it_do_not_count_twice(tmp_path):
    rows = ask("profile", run_of(tmp_path, "syncs"), "--by-site")["rows"]
    assert {(row["name"], row["bytes"]) for row in rows if (row["data_file"] or "").endswith("shared.dat")} == {
        ("MPI_File_open", 0), ("MPI_File_write_at", 8), ("MPI_File_close", 0)}
    (sync,) = (row for row in rows if row["name"] == "fsync")
    assert (sync["caller"], sync["calls"]) == ("write_checkpoint", 1600)
    assert sync["line"] == line_of("inside.c", "/* checkpoint */")


@pytest.mark.parametrize("words", ["The file is /data/checkpoint.dat.", "Each write of 4 B is followed by a sync",
                                   "Rank 0 does it for all."])
def test_the_pattern_of_io(words):
    first = ask("report", FIXTURES / "recording" / "syncs.tar.gz")["findings"][0]
    assert (first["kind"], first["function"]) == ("io_bound", "fsync") and words in first["text"]
