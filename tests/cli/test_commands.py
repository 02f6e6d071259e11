"""What all commands share: inputs, options, output formats and exit statuses."""

import csv
import gzip
import io

import pytest
from support import EXAMPLES, ask, on_a_terminal, ranksight, rows_by_name, warnings

STENCIL = EXAMPLES / "gasnet_stencil"
COMMANDS = ["report", "info", "profile", "sites", "matrix"]


def node_text(node, *events):
    """A node of three, whose events are (microsecond, text)."""
    lines = [f"{node}> Program ./a (pid=1) starting on cn{node} at: Mon Jan  1 00:00:00 2024"]
    magic = f"(U) GASNET_TRACE_MAGIC: I am thread {node} of 3, on node {node} of 3, in job <UPC:j>"
    lines += [f"{node} 0.{time:06d}s> {text}" for time, text in [(100, magic), *events]]
    return "\n".join(lines) + "\n"


def wait(microseconds):
    return f"[a.c:9] (B) BARRIER_WAIT: waittime = {microseconds}.000us"


def put(size, peer, site="a.c:5"):
    return f"[{site}] (P) PUT: sz = {size},  node = {peer}"


@pytest.fixture
def job(tmp_path):
    """Time 0 is at 100 us. Rank 0 waits from 200 to 500 us after it, rank 1 from 400 to 500, rank 2 never."""
    folder = tmp_path / "job"
    folder.mkdir()
    get = "[b.c:7] (G) GET: sz = 64,  node = 0"
    (folder / "trace-0").write_text(node_text(0, (150, put(8, 1)), (160, put(24, 2)), (600, wait(300))))
    (folder / "trace-1").write_text(node_text(1, (150, put(100, 2)), (600, wait(100))))
    (folder / "trace-2").write_text(node_text(2, (700, get)))
    (folder / "README").write_text("Not a trace.\n")
    return folder


def flows(document):
    return [(flow["from"], flow["to"], flow["messages"], flow["bytes"]) for flow in document["traffic"]]


def test_info(job):
    info = ask("info", job)
    figures = {"schema": 1, "format": "gasnet", "ranks": 3, "origin_ns": "100000", "span_ns": 600_000, "calls": 2}
    assert info.items() >= {**figures, "samples": None, "puts": 3, "gets": 1, "warnings": []}.items()
    assert [(lane["id"], lane["rank"], lane["host"]) for lane in info["lanes"]] == [(n, n, f"cn{n}") for n in range(3)]


def test_a_rank_without_the_call_counts_as_zero(job):
    gap, row = ask("profile", job)["rows"]
    assert gap["exclusive_ns"] == 200_000 + 400_000 + 600_000
    assert (row["calls"], row["exclusive_ns"]) == (2, 400_000)
    assert row["exclusive"] == {"mean_ns": 133_333, "min_ns": 0, "min_rank": 2, "max_ns": 300_000, "max_rank": 0}


def test_a_window_clips_times_and_counts_calls_that_begin_inside(job):
    gap, row = ask("profile", job, "--from", "300us", "--until", "0.45ms")["rows"]
    assert gap["inclusive_ns"] == 100_000 + 150_000
    assert (row["calls"], row["inclusive_ns"]) == (1, 200_000)
    assert flows(ask("matrix", job, "--from", "55us", "--until", "0.0006")) == [(0, 2, 1, 24)]
    barriers = ask("sites", job, "--from", "300us", "--until", "450us")["rows"]
    assert [(row["count"], row["total"]) for row in barriers] == [(1, 50_000)]


@pytest.mark.parametrize("choice", [("--ranks", "1-2"), ("--ranks", "2,1"), ("--hosts", "cn[12]")])
def test_selection(job, choice):
    assert rows_by_name(ask("profile", job, *choice))["BARRIER_WAIT"]["exclusive"]["mean_ns"] == 50_000
    assert flows(ask("matrix", job, *choice)) == [(0, 2, 1, 64), (1, 2, 1, 100)]
    assert [row["total"] for row in ask("sites", job, *choice)["rows"]] == [64, 100, 100_000]
    assert ask("info", job, *choice).items() >= {"ranks": 2, "origin_ns": "100000"}.items()


def test_an_empty_selection_warns_and_fails_when_strict(job):
    assert warnings(ask("profile", job, "--ranks", "9")) == {"nothing_selected": 1}
    assert ranksight("profile", job, "--ranks", "9", "--quiet").stderr == ""
    assert "no rank matches" in ranksight("profile", job, "--ranks", "9", "--strict", status=3).stderr


def test_sites_break_down(job):
    def puts(*options):
        rows = [row for row in ask("sites", job, *options)["rows"] if row["operation"] == "put"]
        return [(row.get("rank"), row.get("peer"), row["total"]) for row in rows]

    assert puts() == [(None, None, 132)]
    assert puts("--by", "peer") == [(None, 2, 124), (None, 1, 8)]
    assert puts("--by", "thread") == [(1, None, 100), (0, None, 32)]
    assert puts("--by", "thread", "--by", "peer") == [(1, 2, 100), (0, 2, 24), (0, 1, 8)]


def test_allocation_reports_keep_their_heap_summary():
    document = ask("sites", STENCIL / "mem-%")
    assert {row["operation"] for row in document["rows"]} == {"allocation"}
    assert len(document["heap"]) == 5
    assert ask("info", STENCIL / "mem-%").items() >= {"ranks": 4, "span_ns": None, "calls": None}.items()


def test_every_way_to_name_a_job_agrees(job, tmp_path):
    text = "".join(path.read_text() for path in sorted(job.glob("trace-*"))).encode()
    (tmp_path / "packed").write_bytes(gzip.compress(text))

    def report(*arguments, **options):
        answer = ask("report", *arguments, **options)
        return {**answer, "findings": [{**finding, "command": None} for finding in answer["findings"]]}

    for window in ([], ["--from", "55us"]):
        expected = report(job, *window)
        assert report(job / "trace-%", *window) == expected
        assert report(job, job / "trace-1", *window) == expected
        assert report(tmp_path / "packed", *window) == expected
        assert report("-", *window, stdin=text) == expected


def test_work_before_the_first_call_and_after_the_last_counts(job):
    first = ask("report", job)["findings"][0]
    assert (first["kind"], first["ranks"]) == ("imbalance", [2]) and "at most 600 us" in first["evidence"][0]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("form", ["text", "json", "csv"])
def test_bytes_do_not_depend_on_jobs(command, form):
    assert len({ranksight(command, STENCIL, "--format", form, "--jobs", jobs).stdout for jobs in (1, 2, 5)}) == 1


def test_csv_has_the_json_names_and_values(job):
    _, row = csv.DictReader(io.StringIO(ranksight("profile", job, "--format", "csv").stdout))
    assert (row["name"], row["exclusive_max_ns"], row["max_heap_bytes"]) == ("BARRIER_WAIT", "300000", "")
    assert ranksight("matrix", job, "--format", "csv", "--from", "1").stdout == "from,to,messages,bytes\n"


def test_top_limits_data_only_when_given():
    assert len(ask("matrix", STENCIL)["traffic"]) == 16
    assert len(ask("matrix", STENCIL, "--top", 3)["traffic"]) == 3
    assert "10 of 16 pairs" in ranksight("matrix", STENCIL).stdout


def test_text_of_a_trace_stays_text(tmp_path):
    name = b'=cmd|"x",\x1b[2J\xff.c'
    (tmp_path / "trace").write_bytes(node_text(0, (200, put(8, 1, "NAME:5"))).encode().replace(b"NAME", name))
    assert ask("sites", tmp_path)["rows"][0]["file"] == '=cmd|"x",\x1b[2J\ufffd.c'
    assert '=cmd|"x",\\x1b[2J\\xff.c:5' in ranksight("sites", tmp_path).stdout
    (row,) = csv.DictReader(io.StringIO(ranksight("sites", tmp_path, "--format", "csv").stdout))
    assert row["file"] == "'=cmd|\"x\",\\x1b[2J\\xff.c"


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("width", [80, 120])
def test_text_fits_the_terminal(command, width):
    lines = ranksight(command, STENCIL, env={"COLUMNS": str(width)}).stdout.splitlines()
    assert 0 < max(map(len, lines)) <= width


def test_colour_only_on_a_terminal(job):
    assert b"\x1b[" in on_a_terminal("profile", job)
    assert b"\x1b[" not in on_a_terminal("profile", job, NO_COLOR="1")
    assert "\x1b" not in ranksight("profile", job).stdout
    assert ranksight("report", job, env={"LC_ALL": "C"}).stdout.isascii()


@pytest.mark.parametrize("content, cause", [(None, "No such file"), (b"", "empty"), (b"Dear all,\n", "not a recog")])
def test_unusable_input(tmp_path, content, cause):
    path = tmp_path / "notes"
    if content is not None:
        path.write_bytes(content)
    failure = ranksight("report", path, status=1)
    assert failure.stdout == "" and str(path) in failure.stderr and cause in failure.stderr
    assert "holds no trace" in ranksight("report", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    "options",
    ["--from soon", "--from 2 --until 1", "--ranks 3-1", "--jobs 0", "--memory 5", "--format xml", "--colour"],
)
def test_wrong_usage(job, options):
    assert options.split()[0] in ranksight("profile", job, *options.split(), status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"Example: ranksight {command} " in " ".join(ranksight(command, "--help").stdout.split())
    assert command in ranksight("--help").stdout


def test_output_file(job, tmp_path):
    assert ranksight("info", job, "-o", tmp_path / "out").stdout == ""
    assert (tmp_path / "out").read_text() == ranksight("info", job).stdout
    assert "No space" in ranksight("info", job, "-o", "/dev/full", status=1).stderr
    before = (job / "trace-1").read_bytes()
    assert "is an input" in ranksight("info", job, "-o", job / "trace-1", status=2).stderr
    assert (job / "trace-1").read_bytes() == before
