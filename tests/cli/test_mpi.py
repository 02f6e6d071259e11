"""ranksight-mpi gives the bytes of ranksight, and ends cleanly when a process fails."""

import dataclasses
import gzip
import itertools
import json
import random
import re
import shutil
import socket
import subprocess

import pytest
from building import call, compiled, mpis, needs_mpi
from fabrics import plain, saved
from flight_recorder_writer import lacking_rank_2
from hpctoolkit_writer import Line, write_legacy, write_v4
from nsight_writer import nccl_pair
from simulated import PATTERNS, Clock, Fault, Plan, archive_of, in_lockstep, run_of
from simulated_gpus import play, write
from support import BUILD, EXAMPLES, FIXTURES, mpiexec, ranksight
from viewing import served

pytestmark = needs_mpi

PROGRAM = BUILD / "bin" / "ranksight-mpi"
TEAMS = (1, 2, 3, 7)


def together(processes, *arguments, **options):
    return call(*mpiexec(processes), PROGRAM, *arguments, **options)


def assert_same(processes, cache, *arguments):
    """Neither program finds what the other has put in a cache."""
    alone = ranksight(*arguments)
    team = together(processes, *arguments, "--cache", cache)
    assert (team.stdout, team.stderr) == (alone.stdout, alone.stderr)


def preloaded(source, *flags):
    library = compiled(mpis()[0].tool("mpicc"), source, "-shared", "-fPIC", *flags)
    return "env", f"LD_PRELOAD={library}", "ASAN_OPTIONS=verify_asan_link_order=0"


def sampled_lines():
    chance = random.Random(1)
    stacks = [("main",), ("main", "solve"), ("main", "solve", "dot"), ("main", "MPI_Barrier"), ()]
    return [Line(rank, thread, [(1000 * step + rank, chance.choice(stacks)) for step in range(20 + 30 * rank)])
            for rank in range(5) for thread in range(2)]


def hpctoolkit(write, **options):
    def make(folder):
        write(folder / "db", sampled_lines(), **options)
        return folder / "db"
    return make


def pytorch(folder, steps=12):
    return in_lockstep(folder, lambda rank, step: {"forward": 100 + 60 * (rank == 3), f"own{rank}": 5 + step}, ranks=5,
                       steps=steps, meeting="nccl:all_reduce")


def training(folder):
    def step(rank, _number):
        rank.load(300)
        rank.kernel(1000 + 600 * (rank.rank == 3))
        rank.all_reduce(100, range(5))
        rank.item()

    return write(folder, play(step, 5))


def one_rank_in_two_files(folder):
    for part in range(4):
        events = [{"ph": "X", "name": f"f{part}", "pid": 1, "tid": tid, "ts": 50 * part + tid, "dur": 40}
                  for tid in (1, 2 + part)]
        (folder / f"part{part}.json").write_text(json.dumps({"distributedInfo": {"rank": part % 2},
                                                             "traceEvents": events}))
    return folder


def skewed(pattern, folder, **changes):
    chance = random.Random(pattern)
    clocks = [Clock(chance.randint(-10**7, 10**7), chance.uniform(-1e-4, 1e-4)) for _ in range(8)]
    plan = Plan(pattern, steps=12, faults=[Fault(5, "compute", 0.6, range(12))], clocks=clocks)
    return archive_of(run_of(dataclasses.replace(plan, **changes)), folder)


INPUTS = {
    "otf2": lambda _: FIXTURES / "otf2" / "eztrace_split_comm",
    "gasnet": lambda _: EXAMPLES / "gasnet_stencil",
    "hpctoolkit_merged": hpctoolkit(write_legacy),
    "hpctoolkit_files": hpctoolkit(write_legacy, merged=False),
    "hpctoolkit_4": hpctoolkit(write_v4),
    "chrome": pytorch,
    "chrome_gpus": training,
    "nsight": lambda folder: nccl_pair().write(folder / "report.sqlite"),
    "flight_recorder": lacking_rank_2().write,
    "chrome_split_ranks": one_rank_in_two_files,
    "slog2": lambda _: FIXTURES / "mpe" / "subcomm.slog2.gz",
    "clog2": lambda _: FIXTURES / "mpe" / "subcomm.clog2.gz",
    "paraver": lambda _: FIXTURES / "paraver" / "two_ranks",
    "recording": lambda _: FIXTURES / "recording" / "version1",
    "index": lambda _: FIXTURES / "index" / "version1.rsight",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "input").mkdir()
    return tmp_path / "input"


@pytest.mark.parametrize("processes", TEAMS)
@pytest.mark.parametrize("kind", INPUTS)
def test_the_report_and_the_index_are_those_of_one_process(tmp_path, folder, kind, processes):
    trace = INPUTS[kind](folder)
    assert_same(processes, tmp_path / "cache", "report", trace, "--format=json")
    ranksight("index", trace, "-o", tmp_path / "alone")
    together(processes, "index", trace, "-o", tmp_path / "team")
    assert (tmp_path / "team").read_bytes() == (tmp_path / "alone").read_bytes()


@pytest.mark.parametrize("kind", INPUTS)
def test_the_tables_are_those_of_one_process(tmp_path, folder, kind):
    trace = INPUTS[kind](folder)
    for command in (["profile", "--tree"], ["profile", "--by-site"], ["sites", "--by=peer"], ["matrix"]):
        assert_same(3, tmp_path / "cache", command[0], trace, *command[1:], "--format=json")


def long_gasnet(folder):
    """Its nodes' lines in turn, many times over."""
    nodes = [path.read_text().splitlines(keepends=True) for path in sorted((EXAMPLES / "gasnet_stencil").iterdir())]
    lines = [line for turn in itertools.zip_longest(*nodes, fillvalue="") for line in turn]
    events = "".join(line for line in lines if "GET" in line or "PUT" in line)
    (folder / "trace").write_text("".join(lines) + events * (8 * 10**6 // len(events)))
    return folder / "trace"


def long_chrome(folder):
    events = [{"ph": "X", "name": f"f{at % 7}", "pid": at % 5, "tid": 0, "ts": at, "dur": 3, "args": {"at": at}}
              for at in range(90_000)]
    (folder / "run.json.gz").write_bytes(gzip.compress(json.dumps(events).encode(), 1))
    return folder / "run.json.gz"


@pytest.mark.parametrize("make", [long_gasnet, long_chrome])
def test_one_long_file_is_read_together(tmp_path, folder, make):
    trace = make(folder)
    for command in ("sites", "profile", "report"):
        assert_same(3, tmp_path / "cache", command, trace, "--format=json")
    said = together(2, "index", trace, "-o", tmp_path / "team", "--memory=64M", env={"RANKSIGHT_MPI_STATISTICS": "1"})
    assert int(re.search(r"process 1 sent (\d+) bytes", said.stderr)[1]) > 10**6
    ranksight("index", trace, "-o", tmp_path / "alone")
    assert (tmp_path / "team").read_bytes() == (tmp_path / "alone").read_bytes()


@pytest.mark.parametrize("pattern, processes", list(zip(PATTERNS, (7, 3, 2, 3, 7))))
@pytest.mark.parametrize("blocking", [False, True])
def test_a_verdict_across_skewed_clocks_is_that_of_one_process(tmp_path, folder, pattern, processes, blocking):
    trace = skewed(pattern, folder, blocking=blocking, reduce_every=4)
    assert_same(processes, tmp_path / "cache", "report", trace, "--format=json")


@pytest.mark.parametrize("command", ["report", "profile", "sites", "matrix"])
def test_filters_and_text_are_those_of_one_process(tmp_path, folder, command):
    assert_same(3, tmp_path / "cache", command, skewed("halo", folder), "--from=2ms", "--until=9ms", "--ranks=1-6")


def test_the_page_is_that_of_one_process(tmp_path, folder):
    trace = skewed("ring", folder)
    ranksight("report", trace, "--html", tmp_path / "alone")
    together(3, "report", trace, "--html", tmp_path / "team", "--cache", tmp_path / "cache")
    assert (tmp_path / "team").read_text() == (tmp_path / "alone").read_text()


@pytest.mark.parametrize("processes", TEAMS)
def test_a_fabric_test_is_reported_once(tmp_path, folder, processes):
    assert_same(processes, tmp_path / "cache", "report", saved(folder, plain()))


def test_standard_input_is_read_by_the_first_process(folder):
    text = (pytorch(folder) / "rank0.json").read_text()
    assert together(3, "profile", "-", input=text).stdout == ranksight("profile", "-", stdin=text.encode()).stdout


def test_the_viewer_answers_as_one_process_does(tmp_path, folder):
    trace = skewed("halo", folder)

    def answers(client):
        return [client.get("verdict"), client.get("profile", ranks="2-5"), client.get("overlay"),
                client.get("overlay", from_=10**6, until=3 * 10**6), client.get("frame", width=300),
                client.get("frame", width=64, height=3, mark="compute"), client.get("frame", 400, mark="?"),
                client.get("frame", from_=10**6, until=10**6 + 9000, ranks="3-6", depth=2)]

    with served(trace) as alone, served(trace, "--cache", tmp_path / "cache", program=[*mpiexec(3), PROGRAM]) as team:
        assert answers(team) == answers(alone)


def test_each_process_does_its_share_of_the_talking(folder):
    done = together(3, "report", skewed("ring", folder), env={"RANKSIGHT_MPI_STATISTICS": "1"})
    sent = dict(re.findall(r"process (\d) sent (\d+) bytes", done.stderr))
    assert sorted(sent) == ["0", "1", "2"] and all(int(count) > 1000 for count in sent.values())


@pytest.mark.parametrize("arguments, status, words", [(["profile", "missing"], 1, "missing"),
                                                      (["profile", ".", "--wrong"], 2, "--wrong"),
                                                      (["export"], 2, "export")])
def test_a_failure_of_all_is_told_once(arguments, status, words):
    done = together(3, *arguments, status=status)
    assert done.stdout == "" and words in done.stderr and done.stderr.count("ranksight: ") == 1


def test_help_is_printed_once():
    assert together(3, "--help").stdout == together(1, "--help").stdout != ""


def test_an_input_that_one_process_cannot_see_is_named(tmp_path, folder):
    pytorch(folder)
    other = shutil.copytree(folder, tmp_path / "other")
    (other / "rank4.json").unlink()
    done = call(*mpiexec(1), "-wdir", folder, PROGRAM, "profile", ".", ":", "-n", 1, "-wdir", other, PROGRAM, "profile",
                ".", status=1)
    assert "process 1 finds 4 files" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("is_nameless", [True, False])
def test_a_follower_that_cannot_write_ends_the_job_and_leaves_no_index(tmp_path, folder, is_nameless):
    out = tmp_path / "out"
    out.mkdir()
    command = [PROGRAM, "index", pytorch(folder, steps=2000), "-o", out / "run.rsight"]
    done = call(*mpiexec(2), *([] if is_nameless else preloaded("no_nameless_files.c")), *command,
                ":", "-n", 1, *preloaded("limit_files.c"), *command, status=1)
    assert "too large" in done.stderr and not list(out.iterdir())


def test_a_killed_process_ends_the_job_and_leaves_no_index(tmp_path, folder):
    out = tmp_path / "out"
    out.mkdir()
    command = [PROGRAM, "index", pytorch(folder, steps=2000), "-o", out / "run.rsight"]
    dying = preloaded("signal_on_write.c", "-DSIGNAL=SIGKILL")
    done = subprocess.run([*mpiexec(2), *command, ":", "-n", "1", *dying, *command], capture_output=True, timeout=120)
    assert done.returncode != 0 and not list(out.iterdir())


def test_a_process_that_falls_silent_ends_the_job_with_its_name_and_leaves_no_index(tmp_path, folder):
    """As a host does that loses its power."""
    out = tmp_path / "out"
    out.mkdir()
    command = [PROGRAM, "index", pytorch(folder, steps=2000), "-o", out / "run.rsight"]
    freezing = preloaded("signal_on_write.c", "-DSIGNAL=SIGSTOP")
    done = call(*mpiexec(2), *preloaded("no_nameless_files.c"), *command, ":", "-n", 1, *freezing, *command,
                env={"RANKSIGHT_MPI_PATIENCE": "4"}, status=1)
    assert f"process 2 on the host {socket.gethostname().split('.')[0]}" in done.stderr and not list(out.iterdir())


def test_processes_that_cannot_share_a_nameless_file_write_the_same_index(tmp_path, folder):
    """As on several hosts, or on a network file system."""
    out = tmp_path / "out"
    out.mkdir()
    ranksight("index", pytorch(folder), "-o", out / "alone")
    call(*mpiexec(3), *preloaded("no_nameless_files.c"), PROGRAM, "index", folder, "-o", out / "team")
    assert sorted(path.name for path in out.iterdir()) == ["alone", "team"]
    assert (out / "team").read_bytes() == (out / "alone").read_bytes()
