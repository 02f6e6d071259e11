"""Time in which a rank is paused or past its size cap is not work, and makes no culprit."""

import pytest
from building import compiled, needs_mpi
from recording import mpi_of, recorded
from support import ask, ranksight, warnings

pytestmark = needs_mpi

NOBODY = -1


def report_of(folder, kind, culprit, who, *flags):
    mpi = mpi_of("openmpi")  # it yields its core while it waits
    recorded(folder, mpi, 4, compiled(mpi.tool("mpicc"), "pauses.c"), kind, culprit, who, flags=flags)
    return ask("report", folder / "run")


def accused(report):
    return [finding["ranks"] for finding in report["findings"] if finding["kind"] == "slow_rank"]


@pytest.mark.parametrize("kind", ["barrier", "ring"])
@pytest.mark.parametrize("who", ["0", "012", "0123"])
def test_the_recorded_part_names_the_culprit_and_its_saving(tmp_path, kind, who):
    report = report_of(tmp_path, kind, 1, who)
    assert accused(report) == [[1]] and not report["warnings"] and report["partial"]
    assert 0.2e9 < report["findings"][0]["saving_ns"] < 0.7e9  # 15 steps of 30 ms; all 40 would give 1.2 s
    assert report["efficiency"]["load_balance"] < 0.75 and "paused by `MPI_Pcontrol`" in report["notes"][0]
    ranksight("index", tmp_path / "run", "-o", tmp_path / "run.rsight")
    assert ask("report", tmp_path / "run.rsight")["notes"] == report["notes"]


def test_the_rank_that_did_not_pause_is_no_culprit(tmp_path):
    assert not accused(report_of(tmp_path, "barrier", NOBODY, "012"))


def test_the_rank_that_stayed_below_the_cap_is_no_culprit(tmp_path):
    report = report_of(tmp_path, "probes", NOBODY, "012", "--max-size", "20K")
    assert not accused(report) and warnings(report) == {"recording_stopped": 3}
    assert report["partial"] and "ends before the job does" in report["notes"][0]


def test_a_rank_that_never_records_is_left_out_and_named(tmp_path):
    report = report_of(tmp_path, "always", 1, "3")
    assert accused(report) == [[1]] and report["findings"][0]["saving_ns"] > 0.8e9
    assert any(note.startswith("Too little is recorded of rank 3") for note in report["notes"])
