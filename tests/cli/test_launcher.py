"""The MPI programs under a launcher that their MPI does not work with."""

import shutil

import pytest
from building import call
from support import BUILD, EXAMPLES, family_of_build, finding_leaks, mpiexec

pytestmark = pytest.mark.skipif(not (BUILD / "bin" / "ranksight-mpi").exists(), reason="this build has no MPI")

COMMANDS = {"ranksight-mpi": ["profile", EXAMPLES / "gasnet_stencil"], "ranksight-fabric": [1024, 1, 1]}
each_program = pytest.mark.parametrize("program", COMMANDS)


def by_itself(program):
    return *finding_leaks(family_of_build()), BUILD / "bin" / program, *COMMANDS[program]


@each_program
def test_under_the_other_mpis_launcher_it_says_so_once(program):
    is_mpich = "libmpich" in call("ldd", BUILD / "bin" / program).stdout
    launcher = "mpiexec.openmpi" if is_mpich else "mpiexec.mpich"
    if not shutil.which(launcher):
        pytest.skip("there is no second MPI")
    done = call(launcher, "-n", 3, *by_itself(program), status=2)
    assert done.stdout == "" and done.stderr.count("has started 3 processes, but each of them is alone") == 1


@each_program
def test_one_process_may_run_inside_a_larger_slurm_step(program):
    step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    assert call(*mpiexec(1), BUILD / "bin" / program, *COMMANDS[program], env=step).stdout
    assert "srun has started 4" in call(*by_itself(program), status=2, env=step).stderr
