"""The Python package, as it lies in the build."""

import csv
import importlib
import json
import os
import re
import signal
import sys
import threading
import time

import pytest
from building import call
from fabrics import plain, saved
from recording import RECORD
from simulated import chrome_job, in_lockstep
from support import BUILD, EXAMPLES, FIXTURES, ROOT, ask, in_browser, ranksight, rows_by_name

sys.path.insert(0, str(BUILD / "python"))
package = importlib.import_module("ranksight")
pandas = pytest.importorskip("pandas")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

STENCIL = EXAMPLES / "gasnet_stencil"
WITH_PACKAGE = {"PYTHONPATH": str(BUILD / "python")}


def slow_rank(folder):
    return in_lockstep(folder, lambda rank, _step: {'"><b>solve': 100 + 100 * (rank == 2)})


def as_in_csv(value):
    if isinstance(value, list):
        return ";".join(value)
    return "" if pandas.isna(value) else {True: "true", False: "false"}[value] if isinstance(value, bool) else value


@pytest.mark.parametrize("trace", [STENCIL, FIXTURES / "recording" / "version1"], ids=["gasnet", "recording"])
@pytest.mark.parametrize("method, options, flags", [
    ("profile", {}, []), ("profile", {"tree": True}, ["--tree"]), ("profile", {"by_site": True}, ["--by-site"]),
    ("sites", {"by_peer": True}, ["--by", "peer"]), ("matrix", {}, [])])
def test_tables_are_those_of_the_csv(trace, method, options, flags):
    table = getattr(package.open(trace, ranks=[0, 1]), method)(**options)
    header, *rows = csv.reader(ranksight(method, trace, *flags, "--ranks=0-1", "--format=csv").stdout.splitlines())
    assert list(table.columns) == header and rows
    assert [[str(as_in_csv(value)) for value in row] for row in table.astype(object).values.tolist()] == rows


def test_an_empty_table_and_a_fabric_test(tmp_path):
    (tmp_path / "run").mkdir()
    empty = package.open(slow_rank(tmp_path / "run")).matrix()
    assert (len(empty), list(empty.columns)) == (0, ["from", "to", "messages", "bytes"])
    test = saved(tmp_path, plain())
    ranksight("matrix", test, "--format=csv", "-o", tmp_path / "matrix.csv")
    pandas.testing.assert_frame_equal(package.open(test).matrix(), pandas.read_csv(tmp_path / "matrix.csv"),
                                      check_dtype=False)


def test_the_report_is_the_commands_and_shows_as_its_page(tmp_path):
    (tmp_path / "run").mkdir()
    run = package.open(slow_rank(tmp_path / "run"), from_=0.0001, until="2ms")
    report = run.report()
    assert report == ask("report", tmp_path / "run", "--from=100us", "--until=2ms") and json.dumps(report)
    assert run.info() == ask("info", tmp_path / "run", "--from=100us", "--until=2ms")
    assert str(report).startswith("Filtered: only from 100 us, until 2.00 ms.\n\nWhere the time goes")
    assert "Rank 2 holds" in report.html
    (tmp_path / "cell.html").write_text(f"<!DOCTYPE html><meta charset=utf-8><body>{report._repr_html_()}</body>")
    script = 'return [...document.querySelectorAll("iframe, b")].map(one => one.srcdoc);'
    assert in_browser(tmp_path / "cell.html", script) == [report.html]


def test_calls_are_whole_also_where_they_overlap(tmp_path):
    chrome_job(tmp_path, [[("main", 0, 100), ("a", 10, 30), ("b", 20, 40), ("a", 70, 0)], [("a", 5, 1)]])
    with pytest.warns(package.TraceWarning, match="overlap"):
        run = package.open(tmp_path)
    assert run.calls()[["rank", "lane", "name", "begin_ns", "end_ns"]].values.tolist() == [
        [0, 0, "main", 0, 100_000], [0, 0, "a", 10_000, 40_000], [0, 0, "b", 20_000, 60_000],
        [0, 0, "a", 70_000, 70_000], [1, 1, "a", 5000, 6000]]
    assert run.calls(name="a").depth.tolist() == [2, 2, 1] and len(run.calls("^[ab]$", regex=True)) == 4
    with pytest.warns(package.TraceWarning, match="no function is named"):
        assert run.calls("c").empty


def test_calls_are_those_that_find_gives():
    calls = package.open(STENCIL, from_="1ms").calls()
    for name, own in calls.groupby("name", observed=True):
        found = ask("find", STENCIL, "--name", name, "--from=1ms")["occurrences"]
        assert len(found) > 0 and {(one["lane"], one["begin_ns"], one["end_ns"]) for one in found} <= set(
            zip(own.lane, own.begin_ns, own.end_ns))
    assert calls.begin_ns.min() >= 1_000_000


def test_a_run_outlasts_a_change_of_folder_and_takes_odd_names(tmp_path, monkeypatch):
    (tmp_path / "--odd name").mkdir()
    slow_rank(tmp_path / "--odd name")
    monkeypatch.chdir(tmp_path)
    run = package.open("--odd name")
    monkeypatch.chdir("/")
    assert run.report()["findings"][0]["ranks"] == [2]


@pytest.mark.parametrize("inputs, options, flags, status", [
    (["missing"], {}, [], 1), ([STENCIL], {"ranks": "x"}, ["--ranks=x"], 2), ([ROOT / "LICENSE"], {}, [], 1)])
def test_errors_have_the_commands_messages(inputs, options, flags, status):
    with pytest.raises(package.Error) as raised:
        package.open(*inputs, **options)
    assert f"ranksight: {raised.value}\n" == ranksight("info", *inputs, *flags, status=status).stderr


def test_no_ranks_are_not_all_ranks():
    with pytest.raises(package.Error, match="--ranks is empty"):
        package.open(STENCIL, ranks=[])


def test_other_threads_go_on_and_an_interrupt_ends_the_work(tmp_path):
    os.mkfifo(pipe := tmp_path / "endless")

    def interrupt():
        with open(pipe, "wb", buffering=0) as feed, pytest.raises(BrokenPipeError):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            for _ in range(2000):
                feed.write(b" ")
                time.sleep(0.01)
        ended.append(True)

    ended, feeder = [], threading.Thread(target=interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    feeder.start()
    with pytest.raises(KeyboardInterrupt):
        package.open(pipe)
    feeder.join()
    signal.signal(signal.SIGINT, before)
    assert ended


def examples_in_manual():
    return re.findall("```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)


def test_the_manuals_example():
    printed = call(sys.executable, "-c", examples_in_manual()[0], cwd=ROOT, env=WITH_PACKAGE).stdout
    assert printed.startswith(ask("report", STENCIL, "--ranks=0-3")["summary"]) and "exclusive_ns" in printed


@pytest.mark.parametrize("launcher", [[], RECORD], ids=["alone", "recorded"])
def test_the_manuals_timers(tmp_path, launcher):
    script = examples_in_manual()[1] + """
try:
    with ranksight.timer("größe"):
        open("out", "w").write("text")
        raise KeyError
except KeyError:
    load()
"""
    call(*launcher, sys.executable, "-c", script, cwd=tmp_path,
         env={**WITH_PACKAGE, **({} if launcher else {"RANKSIGHT_OUTPUT": "run"})})
    answer = ask("profile", tmp_path / "run")
    rows = rows_by_name(answer)
    assert [rows[name]["calls"] for name in ("solve", "load", "größe")] == [1, 2, 1] and not answer["warnings"]
    assert ("write" in rows) == bool(launcher)


def test_a_timer_refuses_what_it_would_get_wrong():
    async def fetch():
        pass

    with pytest.raises(TypeError, match="returns before it runs"):
        package.timer("fetch")(fetch)
    with pytest.raises(TypeError, match="needs a name"):
        package.timer(fetch)
