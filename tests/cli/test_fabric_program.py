"""ranksight-fabric under mpiexec."""

import re
import statistics
import subprocess

import pytest
from support import BUILD, ask, mpiexec, ranksight

PROGRAM = BUILD / "bin" / "ranksight-fabric"

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="this build has no MPI")


def measured(ranks, *arguments, status=0):
    done = subprocess.run([*mpiexec(ranks), PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def test_its_output_has_mpigraphs_lines_and_can_be_reported_on(tmp_path):
    text = measured(3, 4096, 2, 4).stdout
    assert text.startswith("START mpiGraph v1.5\nMsgSize\t4096\nTimes\t2\nWindow\t4\nProcs\t3\n\n1 of 3 (33.3%)\n")
    assert text.endswith("\t\nEND mpiGraph\n")
    (tmp_path / "fabric.out").write_text(text)
    answer = ask("matrix", tmp_path / "fabric.out")
    for side in ("send", "recv"):
        cells = [cell for row in answer[side]["values"] for cell in row if cell]
        printed = float(re.search(f"{side.title()} avg\t(.*)", text)[1])
        assert len(cells) == 6 and printed == pytest.approx(statistics.harmonic_mean(cells), rel=0.01)
    assert len(answer["latencies"]) == 3 and len(answer["sizes"]) == 7
    assert not answer["corruptions"] and not answer["warnings"]
    assert "Latency" in ranksight("report", tmp_path / "fabric.out", "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "Microseconds one way" in page and "half way round the ring" in page


def test_wrong_arguments_are_refused_once():
    assert measured(2, 4096, 0, 4, status=2).stderr.count("Usage") == 1
