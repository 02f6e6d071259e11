"""The work between recorded calls, in every table."""

import json

import pytest
from simulated import chrome_job
from support import FIXTURES, ask, ranksight, rows_by_name

GAP = "(outside recorded calls)"
PAUSED = FIXTURES / "recording" / "paused"


def barriers(folder, work=100):
    """Rank 1 works for `work` between two barriers, and rank 0 for 40. Rank 0 has a second thread."""
    folder.mkdir(exist_ok=True)
    helper = [("helper", 0, 1, {"tid": 2}), ("helper", 90, 1, {"tid": 2})]
    return chrome_job(folder, [[("MPI_Barrier", 0, 10), ("MPI_Barrier", 50, work - 30), *helper],
                               [("MPI_Barrier", 0, 10), ("MPI_Barrier", 10 + work, 10)]])


def gap_of(*arguments):
    return rows_by_name(ask("profile", *arguments))[GAP]


def test_it_is_a_row_of_the_main_threads_time(tmp_path):
    row = gap_of(barriers(tmp_path))
    assert (row["calls"], row["category"], row["inclusive_ns"]) == (0, "compute", 140_000)
    assert row["exclusive"] == {"mean_ns": 70_000, "min_ns": 40_000, "min_rank": 0, "max_ns": 100_000, "max_rank": 1}
    assert gap_of(tmp_path, "--tree") == {**row, "path": [GAP]}
    assert gap_of(tmp_path, "--from=30us", "--until=1s", "--ranks=1")["exclusive_ns"] == 80_000
    assert ranksight("profile", tmp_path, "--tree").stdout.count(GAP) == 1
    assert f"{GAP} 140000\n" in ranksight("export", tmp_path, "--to", "folded").stdout


def test_the_report_counts_it_as_work(tmp_path):
    text = ranksight("report", barriers(tmp_path / "run"), "--html", tmp_path / "page.html").stdout
    assert "Working" in text and GAP in (tmp_path / "page.html").read_text()
    assert ask("report", tmp_path / "run")["imbalance"][0]["name"] == GAP


def test_a_diff_tells_of_more_work(tmp_path):
    diff = ask("diff", barriers(tmp_path / "before"), barriers(tmp_path / "after", 160))
    assert rows_by_name(diff)[GAP]["exclusive_change_ns"] == 60_000
    assert (diff["by_rank"][0]["rank"], diff["by_rank"][0]["working_change_ns"]) == (1, 60_000)


@pytest.mark.parametrize("time, stacks", [("10us", [[GAP], [], [GAP]]), ("60us", [["MPI_Barrier"], [], [GAP]]),
                                          ("120us", [[], [], []])])
def test_it_is_on_the_stack_of_a_main_thread_until_its_last_record(tmp_path, time, stacks):
    assert [lane["stack"] for lane in ask("stack", barriers(tmp_path), "--at", time)["lanes"]] == stacks
    assert (GAP in ranksight("stack", tmp_path, "--at", time).stdout) == ([GAP] in stacks)


def test_a_trace_of_the_programs_own_functions_has_none(tmp_path):
    job = chrome_job(tmp_path, [[("step", 0, 10), ("MPI_Barrier", 5, 5), ("step", 50, 10)]])
    assert GAP not in rows_by_name(ask("profile", job))
    assert ask("stack", job, "--at=20us")["lanes"][0]["stack"] == []


def test_paused_time_is_no_work():
    events = json.loads(ranksight("export", PAUSED, "--to=chrome", "--ranks=0").stdout)["traceEvents"]
    calls = [event for event in events if event["ph"] == "X"]
    pause = max((call for call in calls if call["name"] == "(not recorded)"), key=lambda call: call["dur"])
    span = max(call["ts"] + call["dur"] for call in calls) - min(call["ts"] for call in calls)
    gap = gap_of(PAUSED, "--ranks=0")["exclusive_ns"]
    assert pause["dur"] > 25 * 15_000
    assert gap == pytest.approx(1000 * (span - sum(call["dur"] for call in calls)), abs=9)
    assert gap_of(PAUSED, "--ranks=0", "--until=1000s")["exclusive_ns"] == gap
    assert ask("stack", PAUSED, f"--at={round(pause['ts'] + pause['dur'] / 2)}us")["lanes"][0]["stack"] == []
