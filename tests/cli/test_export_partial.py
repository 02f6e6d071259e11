"""An export keeps what its run lacks."""

import json
import re
import shutil
import subprocess

import pytest
from building import compiled, needs_mpi
from recording import mpi_of, recorded
from support import FIXTURES, ask, ranksight, warnings

PAUSED = FIXTURES / "recording" / "paused"
UNTRACED, MISSING = "(not recorded)", "(ranks are missing)"


def chrome_calls(name, *arguments):
    """The rank, begin and end of each, in nanoseconds."""
    events = json.loads(ranksight("export", *arguments, "--to=chrome").stdout)["traceEvents"]
    return [(event["pid"], round(1000 * event["ts"]), round(1000 * (event["ts"] + event["dur"])))
            for event in events if event["ph"] == "X" and event["name"] == name]


def otf2_text(folder, *arguments):
    if not shutil.which("otf2-print"):
        pytest.skip("there is no otf2-print")
    ranksight("export", *arguments, "--to=otf2", "-o", folder)
    return subprocess.run(["otf2-print", "-Werror", "-A", folder / "traces.otf2"], check=True, capture_output=True,
                          text=True).stdout


def measurement_off(text):
    switches = sorted(re.findall(r"MEASUREMENT_ON_OFF +(\d+) +(\d+) +Mode: (\w+)", text), key=lambda one: int(one[0]))
    assert [mode for _, _, mode in switches] == ["OFF", "ON"] * (len(switches) // 2)
    return [(int(off[0]), int(off[1]), int(on[1])) for off, on in zip(switches[::2], switches[1::2])]


def length_by_rank(stretches):
    return {rank: sum(end - begin for own, begin, end in stretches if own == rank) for rank, _, _ in stretches}


def test_a_pause_is_a_call_in_chrome_and_measurement_off_in_otf2(tmp_path):
    lengths = length_by_rank(chrome_calls(UNTRACED, PAUSED))
    assert list(lengths) == [0] and lengths[0] > 25 * 15e6
    assert length_by_rank(measurement_off(otf2_text(tmp_path / "out", PAUSED))) == lengths
    ranksight("export", PAUSED, "--to=chrome", "-o", tmp_path / "run.json")
    assert not warnings(ask("profile", tmp_path / "run.json"))
    assert length_by_rank(chrome_calls(UNTRACED, tmp_path / "run.json")) == lengths


def test_a_window_clips_a_pause(tmp_path):
    _, begin, _ = max(chrome_calls(UNTRACED, PAUSED), key=lambda call: call[2] - call[1])
    cut = [PAUSED, f"--from={begin + 1000}ns", f"--until={begin + 5000}ns"]
    assert chrome_calls(UNTRACED, *cut) == [(0, begin + 1000, begin + 5000)]
    assert measurement_off(otf2_text(tmp_path / "out", *cut)) == [(0, begin + 1000, begin + 5000)]


@needs_mpi
def test_the_time_after_the_end_of_a_cut_file_is_not_recorded(tmp_path):
    mpi = mpi_of("openmpi")
    recorded(tmp_path, mpi, 2, compiled(mpi.tool("mpicc"), "pauses.c"), "ring", -1, "none")
    first = min((tmp_path / "run").glob("*rank0*"))
    whole = ask("info", tmp_path / "run")["span_ns"]
    assert not chrome_calls(UNTRACED, tmp_path / "run")
    first.write_bytes(first.read_bytes()[:4096 + 100])
    (end,) = (call for call in chrome_calls(UNTRACED, tmp_path / "run") if call[0] == 0)
    assert 0 < end[1] < end[2] == pytest.approx(whole, rel=0.05)
    assert end in measurement_off(otf2_text(tmp_path / "out", tmp_path / "run"))


def test_missing_ranks_are_named_once_also_in_an_export_of_an_export(tmp_path):
    run = shutil.copytree(PAUSED, tmp_path / "run", ignore=shutil.ignore_patterns("*rank1*"))
    ranksight("export", run, "--to=chrome", "-o", tmp_path / "run.json")
    for number, source in enumerate((run, tmp_path / "run.json")):
        ((_, begin, end),) = chrome_calls(MISSING, source)
        assert begin == end
        definitions = otf2_text(tmp_path / str(number), source)
        assert len(re.findall(f'REGION .*Name: "{re.escape(MISSING)}"', definitions)) == 1
    assert not chrome_calls(MISSING, PAUSED) and MISSING not in otf2_text(tmp_path / "whole", PAUSED)
