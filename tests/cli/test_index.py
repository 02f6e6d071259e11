"""The index and the cache: the same answers as the source, whatever goes wrong."""

import gzip
import os
import random
import resource
import shutil
import struct
import subprocess
import time

import pytest
from hpctoolkit_writer import Line, write_legacy
from support import BUILD, EXAMPLES, FIXTURES, ask, ranksight, rows_by_name
from test_chrome import call, document

PAGE = 4096
RING = EXAMPLES / "eztrace_allreduce"
STACKS = [(), ("main",), ("main", "solve"), ("main", "solve", "dot"), ("main", "MPI_Barrier")]


def busy_lines(ranks, records):
    choose = random.Random(1)
    return [
        Line(rank, 0, [(1000 * n + choose.randrange(900), choose.choice(STACKS)) for n in range(records)])
        for rank in range(ranks)
    ]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """Long enough for summaries and zoom levels."""
    return write_legacy(tmp_path_factory.mktemp("busy"), busy_lines(6, 9000))


@pytest.fixture(scope="module")
def sources(busy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for name in ("ring.clog2", "threads.slog2"):
        (folder / name).write_bytes(gzip.decompress((FIXTURES / "mpe" / f"{name}.gz").read_bytes()))
    calls = [call(f"f{n % 7}", 10 * n, 3 + n % 11, pid=n % 3, args={"n": n}) for n in range(3000)]
    (folder / "overlaps.json").write_text(document([*calls, call("long", 5, 35, pid=0), call("late", 38, 9, pid=0)]))
    return {
        "chrome": folder / "overlaps.json",
        "clog2": folder / "ring.clog2",
        "gasnet": EXAMPLES / "gasnet_stencil",
        "hpctoolkit": busy,
        "otf2": RING,
        "paraver": FIXTURES / "paraver" / "two_ranks",
        "slog2": folder / "threads.slog2",
    }


FORMATS = ["chrome", "clog2", "gasnet", "hpctoolkit", "otf2", "paraver", "slog2"]


def indexed(source, path, *options, **more):
    ranksight("index", source, "-o", path, *options, **more)
    return path


def started(*arguments, **options):
    command = [BUILD / "bin" / "ranksight", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def entries():
    return ask("cache", "list")["entries"]


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


@pytest.mark.parametrize("name", FORMATS)
def test_every_command_answers_the_same_from_an_index(name, sources, tmp_path):
    source = sources[name]
    index = indexed(source, tmp_path / "run.rsight")
    span, function = ask("info", source)["span_ns"], ask("profile", source)["rows"][0]["name"]
    window = ["--from", f"{span // 3}ns", "--until", f"{span // 2}ns", "--ranks", "0-1"]
    questions = [
        ["report"], ["report", "--clock", "raw"], ["info"], ["profile"], ["profile", "--tree", "--ranks", "1"],
        ["sites", "--by", "peer", "--internal"], ["matrix"], ["profile", *window], ["stack", "--at", f"{span // 2}ns"],
        ["find", "--name", function], ["frame", "--width", 50, "--height", 2, "--mark", function],
    ]
    for number, (command, *options) in enumerate(questions):
        options += ["--cache", tmp_path / str(number)]  # or the source's answer would be a cached index's
        got, right = (ranksight(command, one, *options, "--format", "json").stdout for one in (index, source))
        assert got.replace(str(index), str(source)) == right, command  # a finding suggests a command on the input
    listings = [ranksight("windows", one, "--out-dir", tmp_path).stdout for one in (index, source)]
    assert listings[0] == listings[1]


@pytest.mark.parametrize("name", FORMATS)
def test_bytes_depend_on_neither_workers_nor_memory(name, sources, tmp_path):
    ways = [["--jobs", 1], ["--jobs", 3], ["--jobs", 8, "--memory", "32M"]]
    assert len({indexed(sources[name], tmp_path / "run.rsight", *way).read_bytes() for way in ways}) == 1


def test_an_index_stands_alone_and_passes_through_a_pipe(tmp_path):
    source = shutil.copytree(RING, tmp_path / "run")
    right = ask("profile", source)
    data = indexed(source, tmp_path / "nameless").read_bytes()
    shutil.rmtree(source)
    assert ask("profile", tmp_path / "nameless") == ask("profile", "-", stdin=data) == right
    assert indexed(tmp_path / "nameless", tmp_path / "copy").read_bytes() == data


def test_wrong_usage_overwrites_nothing(tmp_path):
    trace = tmp_path / "trace.json"
    trace.write_text(document([call("a", 0, 1)]))
    for options, cause in [
        (["-o", trace], "is an input"),
        (["-o", tmp_path], "is not a file"),
        (["-o", "-"], "standard output"),
        (["-o", tmp_path / "cut.rsight", "--until", "1"], "whole run"),
    ]:
        assert cause in ranksight("index", trace, *options, status=2).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(trace.name, document([call("a", 0, 1)]))]


def test_a_kill_while_reading_leaves_the_old_index(tmp_path):
    index = indexed(RING, tmp_path / "run.rsight")
    old = index.read_bytes()
    with started("index", "-", "-o", index, stdin=subprocess.PIPE) as process:
        process.stdin.write(document([call("a", n, 1) for n in range(40_000)])[:-2])  # more than a pipe holds
        process.stdin.flush()
        process.kill()
    assert list(tmp_path.iterdir()) == [index] and index.read_bytes() == old


def test_a_kill_at_any_moment_leaves_only_whole_indexes(busy, tmp_path):
    begin = time.monotonic()
    new = indexed(busy, tmp_path / "run.rsight").read_bytes()
    duration = time.monotonic() - begin
    old = indexed(RING, tmp_path / "run.rsight").read_bytes()
    for step in range(20):
        (tmp_path / "run.rsight").write_bytes(old)
        with started("index", busy, "-o", tmp_path / "run.rsight") as process:
            time.sleep(duration * step / 20)
            process.kill()
        assert (tmp_path / "run.rsight").read_bytes() in (old, new)
    for left in tmp_path.iterdir():
        if left.read_bytes() not in (old, new):
            ranksight("info", left, status=1)


@pytest.mark.parametrize("share, named", [(0.05, "--cache"), (0.999, "run.rsight")])
def test_a_full_disk_leaves_the_old_index(share, named, busy, tmp_path):
    """The events fill the cache folder first. With more room, only the index's last bytes do not fit."""
    index = tmp_path / "run.rsight"
    limit = int(indexed(busy, index).stat().st_size * share)
    old = indexed(RING, index).read_bytes()

    def on_small_disk(*arguments):
        process = started(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        out, errors = process.communicate()
        assert (process.returncode, out) == (1, "") and "File too large" in errors
        return errors

    assert named in on_small_disk("index", busy, "-o", index)
    assert list(tmp_path.iterdir()) == [index] and index.read_bytes() == old
    assert "--cache" in on_small_disk("frame", busy)
    assert os.listdir(os.environ["RANKSIGHT_CACHE"]) == []


def test_processes_index_the_same_input_at_once(busy, tmp_path):
    writers = [started("index", busy, "-o", tmp_path / "run.rsight") for _ in range(3)]
    drawers = [started("frame", busy) for _ in range(3)]
    outputs = [process.communicate()[0] for process in writers + drawers]
    assert [process.returncode for process in writers + drawers] == [0] * 6
    assert os.listdir(tmp_path) == ["run.rsight"] and len(os.listdir(os.environ["RANKSIGHT_CACHE"])) == 1
    assert (tmp_path / "run.rsight").read_bytes() == indexed(busy, tmp_path / "alone").read_bytes()
    assert set(outputs[3:]) == {ranksight("frame", tmp_path / "alone").stdout}


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda data: data[:10], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:PAGE] + data[2 * PAGE:], "size is wrong"),
        (lambda data: flipped(data, len(data) - 20), "corrupt"),
        (lambda data: flipped(data, PAGE + 5), f"checksum fails at byte {PAGE}"),
        (lambda data: data[:PAGE] + data[2 * PAGE: 3 * PAGE] * 2 + data[3 * PAGE:], "checksum fails"),
        (lambda data: data[:8] + struct.pack("<I", 3) + data[12:], "format version 3"),
    ],
)
def test_a_bad_index_is_refused_with_the_cause_and_kept(damage, cause, busy, tmp_path):
    index = indexed(busy, tmp_path / "run.rsight")
    index.write_bytes(damage(index.read_bytes()))
    for command, *options in (["find", "--name", "dot"], ["index", "-o", tmp_path / "copy"]):
        done = ranksight(command, index, *options, status=1)
        assert done.stdout == "" and cause in done.stderr and str(index) in done.stderr
    assert list(tmp_path.iterdir()) == [index]


def test_damage_to_any_page_gives_the_right_answer_or_none(busy, tmp_path):
    index = indexed(busy, tmp_path / "run.rsight")
    data, right = index.read_bytes(), ranksight("frame", index, "--format", "json").stdout
    statuses = set()
    for at in range(100, len(data), PAGE):
        index.write_bytes(flipped(data, at))
        process = started("frame", index, "--format", "json")
        assert (process.communicate()[0], process.returncode) in [(right, 0), ("", 1)]
        statuses.add(process.returncode)
    assert statuses == {0, 1}  # a frame reads some pages, and far from all


def test_the_cache_is_used_again_and_only_where_needed(busy):
    ranksight("profile", busy)
    assert entries() == []
    ranksight("frame", busy)
    [entry] = entries()
    inode = os.stat(entry["file"]).st_ino
    ranksight("find", busy, "--name", "dot")
    assert entry["source"] == str(busy) and os.stat(entry["file"]).st_ino == inode


def test_a_stale_entry_is_rebuilt_even_if_size_and_date_are_the_same(tmp_path):
    trace = tmp_path / "trace.json"
    for name in ("old", "new"):
        trace.write_text(document([call(name, 0, 5)]))
        os.utime(trace, (1, 1))
        assert ask("frame", trace)["names"] == list(rows_by_name(ask("profile", trace))) == [name]
    assert len(entries()) == 1


def test_a_change_to_any_file_of_a_database_makes_its_entry_stale(tmp_path):
    folder = write_legacy(tmp_path / "run")
    assert ask("find", folder, "--name", "dot")["count"] == 1
    (folder / "experiment.xml").write_text((folder / "experiment.xml").read_text().replace('"dot"', '"tod"'))
    assert ask("find", folder, "--name", "tod")["count"] == 1
    write_legacy(tmp_path / "other", [Line(0, 0, [(0, ()), (5, ())])])
    shutil.copyfile(tmp_path / "other" / "experiment.mt", folder / "experiment.mt")
    assert ask("find", folder, "--name", "tod")["count"] == 0


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: flipped(data, PAGE + 5)])
def test_a_damaged_entry_is_rebuilt(damage, busy):
    right = ask("find", busy, "--name", "dot")
    with open(entries()[0]["file"], "r+b") as entry:
        data = entry.read()
        entry.seek(0)
        entry.truncate()
        entry.write(damage(data))
    assert ask("find", busy, "--name", "dot") == right
    with open(entries()[0]["file"], "rb") as entry:
        assert entry.read() == data


def test_an_unwritable_cache_names_the_option(busy, tmp_path):
    """Permissions would not stop root. Nobody can make a folder below a file, or a file in /proc."""
    (tmp_path / "file").touch()
    for folder in (str(tmp_path / "file" / "cache"), "/proc"):
        errors = ranksight("frame", busy, env={"RANKSIGHT_CACHE": folder}, status=1).stderr
        assert "--cache" in errors and folder in errors
        ranksight("frame", busy, "--cache", tmp_path / "other", env={"RANKSIGHT_CACHE": folder})
        ranksight("profile", busy, env={"RANKSIGHT_CACHE": folder})


def test_list_and_clear_touch_only_entries(busy):
    own = indexed(busy, os.path.join(os.environ["RANKSIGHT_CACHE"], "own.rsight"))
    ranksight("index", busy)
    ranksight("index", RING)
    listed = ask("cache", "list")
    assert {entry["source"] for entry in listed["entries"]} == {str(RING), str(busy)}
    assert listed["bytes"] == sum(os.path.getsize(entry["file"]) for entry in listed["entries"])
    assert "in 2 files" in ranksight("cache", "clear").stdout
    assert os.listdir(listed["folder"]) == [os.path.basename(own)]
    assert "cache list" in ranksight("cache", "purge", status=2).stderr


def test_past_the_limit_the_least_recently_used_entry_goes(tmp_path):
    first, second, third = traces = [tmp_path / name for name in "abc"]
    for trace in traces:
        trace.write_text(document([call("a", 0, 5)]))
    size = ask("index", first)["bytes"]
    ranksight("index", second)
    for age, entry in enumerate(sorted(entries(), key=lambda entry: entry["source"])):
        os.utime(entry["file"], (age, age))
    ranksight("frame", first)
    ranksight("frame", third, env={"RANKSIGHT_CACHE_LIMIT": str(2 * size)})
    assert {entry["source"] for entry in entries()} == {str(first), str(third)}
    ranksight("frame", second, env={"RANKSIGHT_CACHE_LIMIT": "0"})
    assert [entry["source"] for entry in entries()] == [str(second)]
    assert "RANKSIGHT_CACHE_LIMIT" in ranksight("frame", first, env={"RANKSIGHT_CACHE_LIMIT": "lots"}, status=2).stderr
