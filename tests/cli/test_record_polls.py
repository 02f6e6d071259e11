"""A run of polls that find nothing is one wait, unless the program works between them."""

import pytest
from building import compiled, needs_mpi, shared
from recording import each_mpi, expect_all_matched, recorded, timeline

pytestmark = needs_mpi


def polled(folder, mpi, how):
    """The share of rank 0's time between its send and what it polls for that lies in calls, and those calls."""
    recorded(folder, mpi, 2, compiled(mpi.tool("mpicc"), "polls.c", "-O2", *shared("ranksight")), how)
    assert sum(path.stat().st_size for path in (folder / "run").iterdir()) < 1e6
    expect_all_matched(folder / "run")
    rows, calls = timeline(folder / "run")
    (asked,) = (row.end for row in rows if (row.rank, row.operation) == (0, "send"))
    (answered,) = (row.end for row in rows if (row.rank, row.operation) == (0, "receive"))
    polls = [call for call in calls if call.rank == 0 and asked < call.begin and call.end <= answered]
    return sum(call.end - call.begin for call in polls) / (answered - asked), polls


@each_mpi
@pytest.mark.parametrize("how, function", [
    ("test", "MPI_Test"), ("testsome", "MPI_Testsome"), ("status", "MPI_Request_get_status"), ("iprobe", "MPI_Iprobe"),
    ("improbe", "MPI_Improbe"), ("mixed", "MPI_Test"), ("nap", "MPI_Test"), ("sleep", "MPI_Test"),
])
def test_a_loop_of_polls_is_a_wait(tmp_path, mpi, how, function):
    share, polls = polled(tmp_path, mpi, how)
    assert share > 0.7 and len(polls) < 20
    assert max(polls, key=lambda call: call.end - call.begin).function == function


@each_mpi
def test_work_between_polls_is_work(tmp_path, monkeypatch, mpi):
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "0")  # on a busy machine, each poll would last for others' turns
    share, _ = polled(tmp_path, mpi, "work")
    assert share < 0.3


@each_mpi
def test_a_timer_between_polls_keeps_its_place(tmp_path, mpi):
    share, calls = polled(tmp_path, mpi, "timers")
    names = [call.function for call in sorted(calls, key=lambda call: call.begin)]
    assert share > 0.5 and ("look", "look") not in zip(names, names[1:])
    assert names.count("MPI_Test") >= names.count("look")
