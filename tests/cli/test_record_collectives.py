"""The rows of collectives of every kind, of one-sided epochs and of files."""

import pytest
from building import compiled, line_of, needs_mpi
from recording import each_mpi, recorded, timeline
from support import ask, rows_by_name

pytestmark = needs_mpi


def rows_of(folder, mpi, case):
    recorded(folder, mpi, 3, compiled(mpi.tool("mpicc"), "collectives.c"), case)
    assert not ask("info", folder / "run")["warnings"]
    return [row for row in timeline(folder / "run")[0] if row.function not in ("MPI_Init", "MPI_Finalize")]


def bytes_by_rank(rows):
    found = {}
    for row in sorted(rows, key=lambda row: row.rank):
        found.setdefault(row.function.removeprefix("MPI_"), []).append(row.bytes)
    return found


def outline(rows, rank, *left_out):
    return [(row.function.removeprefix("MPI_"), row.operation, row.peer, row.bytes) for row in rows
            if row.rank == rank and row.operation != "visit" and not any(word in row.function for word in left_out)]


@each_mpi
def test_a_collective_has_all_the_bytes_of_its_rank(tmp_path, mpi):
    assert bytes_by_rank(rows_of(tmp_path, mpi, "volumes")) == {
        "Gather": [8, 24, 8], "Gatherv": [4, 24, 12], "Scatter": [8, 24, 8], "Scatterv": [4, 24, 12],
        "Allgather": [24] * 3, "Allgatherv": [24] * 6, "Alltoall": [12] * 3, "Alltoallv": [12, 24, 36],
        "Alltoallw": [3, 6, 12], "Reduce_scatter": [24] * 3, "Reduce_scatter_block": [24] * 3, "Scan": [20] * 3}


@each_mpi
def test_between_two_groups_the_blocks_are_those_of_the_other(tmp_path, mpi):
    found = bytes_by_rank(rows_of(tmp_path, mpi, "between"))
    assert found.items() >= {"Bcast": [12, 0, 12], "Gather": [8, 0, 8], "Allgather": [4, 4, 8]}.items()


@each_mpi
def test_a_collective_ends_in_the_wait_or_test_for_it(tmp_path, mpi):
    rows = rows_of(tmp_path, mpi, "started")
    start, end = "collective_start", "collective_complete"
    persistent = [("Startall", start, None, 0), ("Startall", start, 1, 20), ("Waitall", end, None, 0),
                  ("Waitall", end, 1, 0)]
    for rank in range(3):
        assert outline(rows, rank) == [
            ("Ibcast", start, 2, 12), ("Iallreduce", start, None, 8), ("Wait", end, None, 0), ("Test", end, 2, 0),
            *[("Ibarrier", start, None, 0)] * 2, *[("Waitall", end, None, 0)] * 2, *persistent * 2]
        own = [row for row in rows if row.rank == rank]
        assert (sorted(row.end for row in own if row.operation == start) ==
                sorted(row.begin for row in own if row.operation == end))
    sites = rows_by_name(ask("profile", tmp_path / "run", "--by-site"))
    assert sites["MPI_Bcast_init"]["line"] == line_of("collectives.c", "MPI_Bcast_init(in")


@each_mpi
def test_a_neighbourhood_collective_signals_its_neighbours(tmp_path, mpi):
    rows = rows_of(tmp_path, mpi, "neighbours")
    for rank, beside in enumerate([[1], [0, 2], [1]]):
        before, after = (rank + 2) % 3, (rank + 1) % 3
        assert outline(rows, rank, "create", "dup") == [
            *[("Neighbor_alltoall", "signal", peer, 0) for peer in beside],
            ("Neighbor_alltoall", "collective", None, 8 * len(beside)),
            *[("Neighbor_alltoall", "signalled", peer, 0) for peer in beside],
            ("Ineighbor_allgatherv", "collective_start", None, 12), ("Ineighbor_allgatherv", "signal", after, 0),
            ("Wait", "signalled", before, 0),
            ("Start", "collective_start", None, 4), ("Start", "signal", after, 0), ("Waitall", "signalled", before, 0)]


@each_mpi
def test_the_sides_of_an_epoch_signal_each_other(tmp_path, mpi):
    rows = rows_of(tmp_path, mpi, "epochs")
    posts = [("Win_post", "signal", peer, 0) for peer in (1, 2, 1, 2)]
    assert outline(rows, 0, "split", "allocate") == [
        *posts, ("Win_wait", "signalled", 1, 0), ("Win_wait", "signalled", 2, 0),
        *posts, ("Win_test", "signalled", 1, 0), ("Win_test", "signalled", 2, 0)]
    for rank in (1, 2):
        assert outline(rows, rank, "split", "allocate") == 2 * [
            ("Win_start", "signalled", 0, 0), ("Put", "put", 0, 4), ("Win_complete", "signal", 0, 0),
            ("Win_complete", "signalled", 0, 0)]


@each_mpi
def test_reads_and_writes_have_their_bytes(tmp_path, mpi):
    assert outline(rows_of(tmp_path, mpi, "files"), 0) == [
        *[("File_open", "collective", None, 0)] * 2, ("File_write_at_all", "collective", None, 0),
        ("File_write_at_all", "file", None, 4), ("File_sync", "collective", None, 0), ("File_read", "file", None, 2),
        ("File_iwrite_at", "file", None, 20), ("File_close", "collective", None, 0)]


@each_mpi
@pytest.mark.parametrize("binding", ["MODULE", "F08"])
def test_fortran_gives_the_same_rows(tmp_path, mpi, binding):
    recorded(tmp_path, mpi, 2, compiled(mpi.tool("mpif90"), f"-D{binding}", "collectives.F90"))
    assert outline(timeline(tmp_path / "run")[0], 0, "Init", "Finalize", "create") == [
        ("Alltoallw", "collective", None, 16), ("Iallgatherv", "collective_start", None, 12),
        ("Test", "collective_complete", None, 0), *[("Win_post", "signal", 1, 0)] * 2, ("Win_start", "signalled", 1, 0),
        ("Win_complete", "signal", 1, 0), ("Win_complete", "signalled", 1, 0), ("Win_wait", "signalled", 1, 0),
        ("File_open", "collective", None, 0), ("File_write_all", "collective", None, 0),
        ("File_write_all", "file", None, 12), ("File_close", "collective", None, 0)]
