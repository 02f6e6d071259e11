"""`ranksight diff` and its gate."""

import csv
import json

import pytest
from support import EXAMPLES, ask, ranksight, rows_by_name, warnings

STENCIL = EXAMPLES / "gasnet_stencil"
ALLREDUCE = EXAMPLES / "eztrace_allreduce"


def saved(path, *ranks):
    """A Chrome trace. A rank is a list of (name, begin, length) in microseconds."""
    events = [{"ph": "X", "name": name, "pid": pid, "tid": 1, "ts": begin, "dur": length}
              for pid, calls in enumerate(ranks, 1) for name, begin, length in calls]
    path.write_text(json.dumps({"traceEvents": events}))
    return path


@pytest.fixture
def runs(tmp_path):
    before = saved(tmp_path / "before", [("main", 0, 100), ("solve", 0, 60), ("old", 60, 5)], [("solve", 0, 60)])
    after = saved(tmp_path / "after", [("main", 0, 110), ("solve", 0, 30), ("solve", 30, 30), ("new", 60, 7)],
                  [("solve", 0, 90)], [("solve", 0, 1)])
    return before, after


def csv_rows(*arguments):
    return list(csv.DictReader(ranksight("diff", *arguments, "--format", "csv").stdout.splitlines()))


def test_changes_are_after_minus_before(runs):
    answer = ask("diff", *runs)
    assert answer["span_change_ns"] == 10_000
    assert (answer["before"]["ranks"], answer["after"]["ranks"]) == (2, 3)
    fields = ("name", "calls_change", "exclusive_change_ns", "inclusive_change_ns", "present")
    assert [tuple(row[field] for field in fields) for row in answer["rows"]] == [
        ("solve", 2, 31_000, 31_000, "both"), ("main", 0, 8_000, 10_000, "both"),
        ("new", 1, 7_000, 7_000, "after"), ("old", -1, -5_000, -5_000, "before")]
    assert [(row["rank"], row["working_change_ns"], row["present"]) for row in answer["by_rank"]] == [
        (1, 30_000, "both"), (0, 10_000, "both"), (2, 1_000, "after")]


def test_text_opens_with_the_span(runs):
    text = ranksight("diff", *runs).stdout
    assert text.startswith("AFTER takes 10.0% longer: 110 us instead of 100 us.")
    assert "not like for like" in text and "`solve` (+31.0 us)" in text


def test_two_formats_differ_by_their_own_answers():
    answer = ask("diff", STENCIL, ALLREDUCE)
    assert answer["span_change_ns"] == ask("info", ALLREDUCE)["span_ns"] - ask("info", STENCIL)["span_ns"]
    times, sizes = {}, {}
    for sign, run in ((-1, STENCIL), (1, ALLREDUCE)):
        for row in ask("profile", run)["rows"]:
            times[row["name"]] = times.get(row["name"], 0) + sign * row["exclusive_ns"]
        for flow in ask("matrix", run)["traffic"]:
            sizes[flow["from"], flow["to"]] = sizes.get((flow["from"], flow["to"]), 0) + sign * flow["bytes"]
    assert {row["name"]: row["exclusive_change_ns"] for row in answer["rows"]} == times
    assert sizes and {(flow["from"], flow["to"]): flow["bytes_change"] for flow in answer["traffic"]} == sizes


def test_a_run_equals_its_index(tmp_path):
    ranksight("index", ALLREDUCE, "-o", tmp_path / "run.rsight")
    answer = ask("diff", ALLREDUCE, tmp_path / "run.rsight", "--fail-above", "0%")
    assert answer["span_change_ns"] == 0 and answer["traffic"] == []
    assert {row["inclusive_change_ns"] for row in answer["rows"]} == {0}


@pytest.mark.parametrize("table, member", [("functions", "rows"), ("ranks", "by_rank"), ("traffic", "traffic")])
def test_csv_has_each_table_of_the_json(table, member):
    rows = [{name: "" if value is None else str(value) for name, value in row.items()}
            for row in ask("diff", STENCIL, ALLREDUCE)[member]]
    assert rows and csv_rows(STENCIL, ALLREDUCE, "--table", table) == rows


def test_csv_is_the_functions_unless_asked(runs):
    assert csv_rows(*runs) == csv_rows(*runs, "--table", "functions")
    (row,) = csv_rows(*runs, "--table", "span")
    assert (row["span_change_ns"], row["before_span_ns"], row["after_ranks"]) == ("10000", "100000", "3")


def test_filters_hold_for_both_runs(runs):
    answer = ask("diff", *runs, "--ranks", "1", "--until", "70us")
    assert rows_by_name(answer).keys() == {"solve"} and answer["rows"][0]["exclusive_change_ns"] == 10_000


@pytest.mark.parametrize("limit, status", [("10%", 0), ("10", 0), (" 10 % ", 0), ("9.999%", 3), ("0%", 3)])
def test_the_gate_is_exact(runs, limit, status):
    done = ranksight("diff", *runs, "--fail-above", limit, status=status)
    assert "solve" in done.stdout and ("--fail-above" in done.stderr) == (status == 3)
    ranksight("diff", *reversed(runs), "--fail-above", limit)


def test_a_run_that_recorded_nothing_does_not_pass_the_gate(runs, tmp_path):
    empty = saved(tmp_path / "empty")
    assert ask("diff", runs[0], empty)["span_change_ns"] is None
    assert "no records" in ranksight("diff", runs[0], empty, "--fail-above", "5%", status=1).stderr


def test_a_trace_that_is_cut_short_does_not_pass_the_gate(tmp_path):
    whole = saved(tmp_path / "whole", [("solve", 10 * step, 10) for step in range(100)])
    cut = tmp_path / "cut"
    cut.write_bytes(whole.read_bytes()[:3000])
    assert "ends before its job did" in ranksight("diff", whole, cut, "--fail-above", "5%", status=3).stderr
    ranksight("diff", whole, whole, "--fail-above", "5%")


def test_a_warning_names_its_run(runs):
    runs[1].write_text('[{"ph": "B", "name": "open", "pid": 1, "tid": 1, "ts": 0}]')
    answer = ask("diff", *runs, "--strict", status=3)
    assert warnings(answer) and all(warning["text"].startswith("AFTER: ") for warning in answer["warnings"])


def test_wrong_usage(runs):
    before, after = runs
    kept = after.read_bytes()
    for arguments in ([before], [before, after, after], ["-", "-"], [*runs, "--fail-above", "much"],
                      [*runs, "--fail-above=-1%"], [*runs, "--table", "ranks"], [*runs, "-o", after]):
        assert ranksight("diff", *arguments, status=2).stdout == ""
    assert after.read_bytes() == kept


def test_names_stay_text(runs, tmp_path):
    hostile = saved(tmp_path / "hostile", [("=cmd\x1b[2J", 0, 5000)])
    assert "\x1b" not in ranksight("diff", runs[0], hostile).stdout
    assert csv_rows(runs[0], hostile)[0]["name"].startswith("'=cmd")


def test_the_programs_function_is_named_and_not_the_library_that_it_calls():
    text = " ".join(ranksight("diff", EXAMPLES / "demo/cured.rsight", EXAMPLES / "demo/slow.rsight").stdout.split())
    assert "is in `heat_edge`" in text and "[libm.so.6]" in text
