"""Under mpiexec the sanitizer build finds the program's own leaks, and none of MPI's."""

from building import call, compiled
from recording import each_mpi
from support import finding_leaks


def run_leaking(mpi, *lost_bytes, status):
    program = compiled(mpi.tool("mpicc"), "leaking.c", "-fsanitize=address")
    return call(*finding_leaks(mpi.family), *mpi.launch(2), program, *lost_bytes, status=status,
                env={"ASAN_OPTIONS": "exitcode=23"})


@each_mpi
def test_what_mpi_keeps_is_no_leak(mpi):
    assert run_leaking(mpi, status=0).stderr == ""


@each_mpi
def test_a_block_that_the_program_loses_is_one(mpi):
    told = run_leaking(mpi, 4321, status=23).stderr
    assert "4321 byte(s) leaked in 1 allocation(s)" in told and "in lose_a_block" in told
