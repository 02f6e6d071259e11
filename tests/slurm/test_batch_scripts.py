"""The examples' batch scripts, as they are, under a real Slurm."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from building import call, compiled  # noqa: E402
from conftest import mpi_sessions, own_surroundings  # noqa: E402, F401
from private_slurm import NODES, private_slurm  # noqa: E402
from support import BUILD, EXAMPLES, ask  # noqa: E402


@pytest.fixture(scope="module")
def slurm():
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, private_slurm(Path(folder)) as variables:
        yield variables


@pytest.fixture
def sbatch(slurm, tmp_path):
    def submit(script, *operands):
        """Gives the job's number and output, once it has ended well and left its page."""
        variables = {**slurm, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        done = call("sbatch", "--wait", "--parsable", EXAMPLES / "slurm" / f"{script}.sbatch", *operands,
                    cwd=tmp_path, env=variables)
        job = done.stdout.strip()
        assert len(list(tmp_path.glob(f"*-{job}.html"))) == 1
        return job, (tmp_path / f"slurm-{job}.out").read_text()

    return submit


def app():
    return compiled("mpicc.mpich", "pauses.c"), "barrier", 1, ""


def test_a_job_on_two_nodes_is_recorded(sbatch, tmp_path):
    job, output = sbatch("record", *app())
    assert ask("info", tmp_path / f"run-{job}")["ranks"] == 8 and "MPI_Barrier" in output


def test_a_study_has_a_run_of_each_size(sbatch, tmp_path):
    job, _ = sbatch("scaling", *app())
    assert sorted(ask("info", run)["ranks"] for run in (tmp_path / f"scaling-{job}").iterdir()) == [1, 2, 4, 8, 16]


def test_the_network_is_measured_between_all_nodes(sbatch, tmp_path):
    job, _ = sbatch("network")
    assert ask("matrix", tmp_path / f"network-{job}.out")["ranks"] == list(range(NODES))


def test_a_trace_is_read_on_four_nodes(sbatch, tmp_path):
    trace = EXAMPLES / "eztrace_allreduce"
    job, output = sbatch("large_trace", trace)
    assert ask("report", tmp_path / f"trace-{job}.rsight")["ledger"] == ask("report", trace)["ledger"]
    assert "Rank 4 holds the job back" in output
