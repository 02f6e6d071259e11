"""A file that is cut or rewritten while a command uses it gives neither a crash nor an answer."""

import os
import subprocess

import pytest
from simulated import chrome_job
from support import BUILD, ask, ranksight
from viewing import Client, served

PROGRAM = BUILD / "bin" / "ranksight"


def trace_of(folder, name, calls=20_000):
    (folder / name).mkdir()
    return chrome_job(folder / name, [[(name, 2 * n, 1) for n in range(calls)]] * 2) / "rank0.json"


def index_of(trace):
    index = trace.parent.with_suffix(".rsight")
    ranksight("index", trace.parent, "-o", index)
    os.utime(index, (1, 1))
    return index


def cut(path, _):
    os.truncate(path, 100)


def rewritten(path, other):
    with open(path, "r+b") as file:
        file.write(other.read_bytes())


def started(*arguments):
    return subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, text=True)


def expect_refusal(process, path):
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 1 and errors.startswith(f"ranksight: {path}: it was changed while it was in use")
    return out


each_change = pytest.mark.parametrize("change", [cut, rewritten])


@each_change
def test_the_viewer_ends_and_takes_its_socket_along(tmp_path, change):
    index, other = index_of(trace_of(tmp_path, "old")), index_of(trace_of(tmp_path, "new"))
    with started("view", index, "--socket", tmp_path / "socket") as process:
        client = Client(process.stdout.readline().strip(), tmp_path / "socket")
        while not client.get("status")["judged"]:
            pass
        change(index, other)
        try:
            assert "was changed" in client.get("call", 500, lane=1, at=20_000_000)["error"]
        except OSError:
            pass  # it has ended already
        expect_refusal(process, index)
    assert not (tmp_path / "socket").exists()


@each_change
def test_an_export_ends_in_the_middle_of_its_index(tmp_path, change):
    index, other = index_of(trace_of(tmp_path, "old")), index_of(trace_of(tmp_path, "new"))
    with started("export", index, "--to", "chrome") as process:
        process.stdout.readline()  # it has more to write than a pipe holds
        change(index, other)
        assert "new" not in expect_refusal(process, index)


@each_change
def test_a_trace_that_changes_after_it_was_found_gives_no_answer(tmp_path, change):
    trace, other = trace_of(tmp_path, "old"), trace_of(tmp_path, "new")
    os.utime(trace, (1, 1))
    with started("diff", "-", trace) as process:
        process.stdin.write(other.read_text())  # more than a pipe holds, so both runs have been opened
        process.stdin.flush()
        change(trace, other)
        assert expect_refusal(process, trace) == ""


def test_the_viewer_outlives_a_new_index_and_the_use_of_its_cache_entry(tmp_path):
    old, new = trace_of(tmp_path, "old", 5), trace_of(tmp_path, "new", 5)
    index = index_of(old)
    with served(index) as of_index, served(old) as of_cache:
        ranksight("index", new, "-o", index)
        assert ask("find", old, "--name", "old")["count"] == 5
        ranksight("cache", "clear")
        old.write_text(new.read_text())
        for client in (of_index, of_cache):
            assert [row["name"] for row in client.get("profile")["rows"]] == ["old"]
