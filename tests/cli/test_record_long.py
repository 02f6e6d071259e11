"""A run of any length stays within its size, with exact totals and a verdict on all of it."""

import signal
import subprocess
import time

import pytest
from building import compiled, line_of, needs_mpi
from recording import RANKSIGHT, calls, mpi_of, recorded, traffic
from support import FIXTURES, ask, ranksight

pytestmark = needs_mpi

STEPS = 60_000
SIZE = 2**20


def program():
    return compiled(mpi_of("openmpi").tool("mpicc"), "long_run.c", "-O1")


def run_of(folder, mode, size):
    folder.mkdir(exist_ok=True)
    recorded(folder, mpi_of("openmpi"), 2, program(), STEPS, mode, flags=["--max-size", size])
    return folder / "run"


def totals(run):
    rows = ask("profile", run, "--by-site")["rows"]
    by_site = {(row["name"], row["line"]): (row["calls"], row["bytes"]) for row in rows}
    sends = [row for row in ask("sites", run)["rows"] if row["operation"] == "send"]
    info = ask("info", run)
    return calls(run), traffic(run), ask("matrix", run)["collectives"], by_site, sends, info["calls"], info["messages"]


@pytest.mark.parametrize("mode", ["plain", "tags", "meetings"])
def test_the_totals_are_those_of_the_whole_recording(tmp_path, mode):
    thinned, whole = run_of(tmp_path / "thinned", mode, SIZE), run_of(tmp_path / "whole", mode, "1G")
    assert max(path.stat().st_size for path in thinned.iterdir()) <= SIZE
    assert min(path.stat().st_size for path in whole.glob("*.rsrec")) > 2 * SIZE
    assert totals(thinned) == totals(whole)
    ranksight("index", thinned, "-o", tmp_path / "run.rsight")
    assert totals(tmp_path / "run.rsight") == totals(whole)
    report = ask("report", thinned)
    assert not report["warnings"] and not report["partial"]
    times = sum(row["exclusive_ns"] for row in report["profile"]["rows"])
    assert times == pytest.approx(2 * report["run"]["span_ns"], rel=0.25)


def test_a_fault_in_the_last_third_is_found_and_priced_for_the_whole_run():
    run = FIXTURES / "recording" / "late.tar.gz"
    report = ask("report", run)
    (slow,) = (one for one in report["findings"] if one["kind"] == "slow_rank")
    assert slow["ranks"] == [1] and slow["saving_ns"] == pytest.approx(200 * 4.5e6, rel=0.25)
    assert any("in stretches from its start to its end" in note for note in report["notes"])
    assert calls(run)["MPI_Waitall"] == 2 * STEPS
    holes = ask("find", run, "--name", "(kept as sums)", "--ranks", "0")["occurrences"]
    assert len(holes) > 8 and max(one["end_ns"] - one["begin_ns"] for one in holes) < report["run"]["span_ns"] / 5


def test_a_hang_after_a_long_run_is_explained(tmp_path):
    launch = [*mpi_of("openmpi").launch(2), program(), STEPS, "hang"]
    command = list(map(str, [RANKSIGHT, "record", "-o", "run", "--max-size", SIZE, "--", *launch]))
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdout.readline() == job.stdout.readline() == b"stuck\n"
        for _ in range(50):
            report = ask("report", tmp_path / "run")
            if "deadlock" in report["summary"] + report["findings"][0]["text"]:
                break
            time.sleep(0.1)
        job.send_signal(signal.SIGTERM)
    text = report["findings"][0]["text"]
    assert "deadlock" in text and f"long_run.c:{line_of('long_run.c', '/* stuck */')}" in text and "tag 7" in text
    assert calls(tmp_path / "run")["MPI_Isend"] == 2 * STEPS
