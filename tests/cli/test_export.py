"""`ranksight export`, read back."""

import json
import re
import shutil
import sqlite3
import subprocess

import pytest
from hpctoolkit_writer import write_v4
from simulated import chrome_job
from support import EXAMPLES, FIXTURES, ROOT, ask, ranksight

RING = FIXTURES / "otf2" / "synthetic_skew_declared"
TANGLE = [("a", 0, 10), ("b", 5, 10), ("same", 20, 5), ("inner", 20, 5), ("none", 25, 0), ("r", 30, 9), ("r", 31, 2)]
INPUTS = {
    "ring": lambda folder: RING,
    "misnested": lambda folder: EXAMPLES / "eztrace_allreduce",
    "split": lambda folder: FIXTURES / "otf2" / "eztrace_split_comm",
    "gasnet": lambda folder: EXAMPLES / "gasnet_stencil" / "trace-%",
    "threads": lambda folder: FIXTURES / "mpe" / "threads.slog2.gz",
    "recording": lambda folder: FIXTURES / "recording" / "version1",
    "sampled": lambda folder: write_v4(folder / "database"),
    "overlapping": lambda folder: chrome_job(folder, [TANGLE, [('"\\\n', 1, 2)]]),
}


def times(*arguments, fields=("inclusive_ns", "exclusive_ns", "inclusive", "exclusive")):
    """Of the recorded calls. The rows in brackets tell of what lies between them, or is missing."""
    return {row["name"]: [row[field] for field in fields] for row in ask("profile", *arguments)["rows"]
            if row["name"] not in ("(outside recorded calls)", "(not recorded)", "(ranks are missing)")}


@pytest.mark.parametrize("to", ["chrome", "otf2"])
@pytest.mark.parametrize("name", INPUTS)
def test_reading_it_back_gives_the_same_profile(tmp_path, name, to):
    source, out = INPUTS[name](tmp_path), tmp_path / "out" / "run"
    out.parent.mkdir()
    ranksight("export", source, "--to", to, "-o", out)
    assert times(out) == times(source)
    if name != "sampled":
        assert times(out, fields=["calls"]) == times(source, fields=["calls"])
    if to == "otf2":
        assert ask("matrix", out)["traffic"] == ask("matrix", source)["traffic"]
    if to == "otf2" and shutil.which("otf2-print"):
        subprocess.run(["otf2-print", "-Werror", "--silent", out / "traces.otf2"], check=True, capture_output=True)


@pytest.mark.parametrize("to", ["chrome", "otf2"])
def test_a_cut_has_the_times_of_its_window_and_ranks(tmp_path, to):
    cut, totals = ["--from", "1.01ms", "--until", "3ms", "--ranks", "2-5"], ("inclusive_ns", "exclusive_ns")
    ranksight("export", RING, "--to", to, "-o", tmp_path / "cut", *cut)
    assert times(tmp_path / "cut", fields=totals) == times(RING, *cut, fields=totals)


@pytest.mark.parametrize("to", ["chrome", "otf2"])
@pytest.mark.parametrize("ranks", [[0, 1], [4], [2, 4, 7]])
def test_a_cut_keeps_its_ranks_numbers_and_is_not_taken_for_the_whole_run(tmp_path, to, ranks):
    ranksight("export", RING, "--to", to, "-o", tmp_path / "cut", "--ranks", ",".join(map(str, ranks)))
    assert [lane["rank"] for lane in ask("stack", tmp_path / "cut", "--at", "1ms")["lanes"]] == ranks
    assert ask("report", tmp_path / "cut")["partial"]


def test_the_verdict_survives_otf2_and_an_archive_is_not_overwritten(tmp_path):
    ranksight("export", RING, "--to", "otf2", "-o", tmp_path / "run.otf2")
    assert ask("report", tmp_path)["findings"][0]["text"] == ask("report", RING)["findings"][0]["text"]
    assert "not overwritten" in ranksight("export", RING, "--to", "otf2", "-o", tmp_path / "run.otf2", status=1).stderr


def test_each_message_is_a_flow():
    events = json.loads(ranksight("export", RING, "--to", "chrome").stdout)["traceEvents"]
    assert [sum(event["ph"] == phase for event in events) for phase in "sf"] == [ask("info", RING)["messages"]] * 2


def test_sqlite_has_the_profile_and_answers_the_manuals_queries(tmp_path):
    ranksight("export", RING, "--to", "sqlite", "-o", tmp_path / "run.db")
    database = sqlite3.connect(tmp_path / "run.db")
    sums = "SELECT name, count(*), sum(exclusive_ns) FROM calls JOIN functions ON id = function GROUP BY name"
    assert {name: rest for name, *rest in database.execute(sums)} == times(RING, fields=("calls", "exclusive_ns"))
    queries = re.search("```sql(.*?)```", (ROOT / "docs" / "export.md").read_text(), re.DOTALL)[1].split(";")[:-1]
    longest, communicating, sent = (database.execute(query).fetchall() for query in queries)
    assert len(longest) == 10 and len(communicating) == 8
    assert sum(size for _, size in sent) == sum(flow["bytes"] for flow in ask("matrix", RING)["traffic"])
    assert list(tmp_path.iterdir()) == [tmp_path / "run.db"]


def test_folded_stacks_keep_a_name_to_one_frame(tmp_path):
    job = chrome_job(tmp_path, [[("main", 0, 10), ("a;b\nc", 2, 3)]])
    assert ranksight("export", job, "--to", "folded").stdout.splitlines() == ["main 7000", "main;a:b\\x0ac 3000"]


def operations_in(archive):
    if not shutil.which("otf2-print"):
        pytest.skip("there is no otf2-print")
    printed = subprocess.run(["otf2-print", "-Werror", "-L", "0", archive / "traces.otf2"], check=True,
                             capture_output=True, text=True).stdout
    return re.findall(r"Operation: (\w+)", printed)


def test_each_collective_has_its_own_otf2_operation(tmp_path):
    calls = ("Barrier Bcast Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv Alltoallw "
             "Allreduce Reduce Reduce_scatter Reduce_scatter_block Scan Exscan").split()
    wanted = {**{f"MPI_{call}": call.upper() for call in calls}, "MPI_Gather_c": "GATHER", "mpi_scatter_": "SCATTER",
              "nccl:all_gather": "ALLGATHER", "gloo:broadcast": "BCAST"}
    chrome_job(tmp_path, [[(name, 10 * at, 5) for at, name in enumerate(wanted)]] * 2)
    ranksight("export", tmp_path, "--to", "otf2", "-o", tmp_path / "out")
    assert operations_in(tmp_path / "out") == list(wanted.values())


@pytest.mark.parametrize("cut", [[], ["--until", "95us"]])
def test_a_paraver_collective_is_known_by_its_call_and_not_by_its_state(tmp_path, cut):
    labels = shutil.copytree(FIXTURES / "paraver" / "two_ranks", tmp_path / "run") / "run.pcf"
    labels.write_text(labels.read_text().replace("MPI_Barrier", "MPI_Gatherv"))
    ranksight("export", tmp_path / "run", "--to", "otf2", "-o", tmp_path / "out", *cut)
    assert operations_in(tmp_path / "out") == ["GATHERV"]


def test_making_a_communicator_or_a_window_is_no_exchange_of_data(tmp_path):
    ranksight("export", FIXTURES / "recording" / "version1", "--to", "otf2", "-o", tmp_path / "out")
    assert set(operations_in(tmp_path / "out")) == {"ALLGATHER", "BARRIER", "CREATE_HANDLE",
                                                    "CREATE_HANDLE_AND_ALLOCATE"}


def test_no_flow_ends_before_it_starts_once_the_clocks_are_repaired():
    """The repair has two receives end at the very time at which their sends begin."""
    done = ranksight("export", FIXTURES / "mpe" / "subcomm.clog2.gz", "--to", "chrome")
    assert done.stdout.startswith('{"ranksightExport":1,"displayTimeUnit":"ns","traceEvents":[')
    events = json.loads(done.stdout)["traceEvents"]
    starts, ends = ({event["id"]: event["ts"] for event in events if event["ph"] == phase} for phase in "sf")
    assert "clock skew" in done.stderr and min(ends[flow] - starts[flow] for flow in starts) == 0
