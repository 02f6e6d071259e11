"""--memory holds for traces of every shape, or the command says what it needs."""

import json
import lzma
import os
import resource
import subprocess
from itertools import permutations

import pytest
from support import BUILD, EXAMPLES, ask, cmake_value, ranksight

LIMIT_MIB = 48

pytestmark = pytest.mark.skipif(cmake_value("RANKSIGHT_SANITIZE") == "ON", reason="the sanitizer has its own allocator")


def paraver(path, ranks, end, records):
    tasks = ",".join(["1:1"] * ranks)
    path.write_text(f"#Paraver (01/01/2024 at 10:00):{end}_ns:1({ranks}):1:{ranks}({tasks}),0\n" + "".join(records))
    return path


def state(rank, begin, end, kind):
    return f"1:1:1:{rank + 1}:1:{begin}:{end}:{kind}\n"


def message(sender, receiver, sent, received):
    return f"3:1:1:{sender + 1}:1:{sent}:{sent}:1:1:{receiver + 1}:1:{received}:{received}:64:0\n"


def all_to_all(folder, ranks=600):
    """The first rank's clock is ahead, so the clocks are fitted too."""
    def time(rank, at):
        return at + 10**6 * (rank == 0)

    states = [state(rank, time(rank, begin), time(rank, begin + 10**4), kind)
              for rank in range(ranks) for begin, kind in ((0, 1), (10**4, 10), (2 * 10**4, 8))]
    messages = [message(one, other, time(one, 10**4 + other), time(other, 2 * 10**4 + one))
                for one, other in permutations(range(ranks), 2)]
    return paraver(folder / "run.prv", ranks, time(0, 3 * 10**4), states + messages)


def long_pair(folder, steps=200_000):
    return paraver(folder / "run.prv", 2, 100 * steps, (
        state(0, at, at + 80, 1) + state(0, at + 80, at + 100, 10) + state(1, at, at + 40, 1)
        + state(1, at + 40, at + 100, 3) + message(0, 1, at + 80, at + 100) for at in range(0, 100 * steps, 100)))


def many_names(folder, count=120_000):
    events = [{"ph": "X", "name": f"function_number_{number}", "pid": number % 4, "tid": 0, "ts": number, "dur": 1}
              for number in range(count)]
    (folder / "run.json").write_text(json.dumps(events))
    return folder / "run.json"


def answer_and_peak(folder, *arguments):
    """In MiB. The small `time` stands between, since a child's peak starts at that of its parent."""
    command = ["time", "--format=%M", f"--output={folder}/peak", BUILD / "bin" / "ranksight", *arguments]
    answer = subprocess.run(command, capture_output=True, check=True, timeout=600).stdout
    return answer, int((folder / "peak").read_text()) / 1024


@pytest.mark.parametrize("make, command", [(all_to_all, "report"), (all_to_all, "matrix"), (long_pair, "report"),
                                           (many_names, "report")])
def test_the_limit_holds_and_changes_no_answer(tmp_path, make, command):
    asking = [command, make(tmp_path), "--format=json", "--jobs=2"]
    roomy, free_peak = answer_and_peak(tmp_path, *asking, "--cache", tmp_path / "roomy")
    tight, peak = answer_and_peak(tmp_path, *asking, f"--memory={LIMIT_MIB}M")
    assert peak <= 1.25 * LIMIT_MIB < free_peak
    assert tight == roomy


def test_less_than_the_program_needs_is_refused():
    errors = ranksight("report", EXAMPLES / "gasnet_stencil", "--memory=16M", status=2).stderr
    assert "at least 32M" in errors


def test_more_call_paths_than_fit_are_refused_with_what_they_need(tmp_path):
    errors = ranksight("profile", many_names(tmp_path, 140_000), "--memory=32M", status=1).stderr
    assert "over 131,072 call paths" in errors and "256M for each million" in errors


def test_what_a_library_holds_beyond_the_limit_is_refused_with_the_size_to_give(tmp_path):
    """To unpack this, xz needs all of its dictionary."""
    text = json.dumps([{"ph": "X", "name": "f" * 900, "pid": 0, "tid": 0, "ts": at, "dur": 1}
                       for at in range(100_000)]).encode()
    (tmp_path / "run.json.xz").write_bytes(lzma.compress(text, filters=[{"id": lzma.FILTER_LZMA2, "preset": 0,
                                                                         "dict_size": 2**26}]))
    refused = ranksight("profile", tmp_path / "run.json.xz", "--memory=32M", status=1)
    assert refused.stdout == "" and "Run the command again with --memory" in refused.stderr
    assert "100,000" in ranksight("profile", tmp_path / "run.json.xz", "--memory=256M").stdout


def test_a_cache_folder_without_room_is_named(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    index = tmp_path / "run.rsight"
    ranksight("index", long_pair(tmp_path), "-o", index)
    done = subprocess.run([BUILD / "bin" / "ranksight", "report", index, "--memory=32M"], capture_output=True,
                          text=True, preexec_fn=limit_files, timeout=600)
    assert (done.returncode, done.stdout) == (1, "") and "cannot write in the cache folder" in done.stderr


def file_system_of(folder):
    return subprocess.run(["stat", "--file-system", "--format=%T", folder], capture_output=True, text=True).stdout


@pytest.mark.skipif(file_system_of("/dev/shm") != "tmpfs\n" or file_system_of("/var/tmp") in ("tmpfs\n", ""),
                    reason="it takes a /dev/shm in memory and a /var/tmp on a disk")
def test_the_default_cache_is_not_in_memory():
    def cache_with(temporary):
        return ask("cache", "list", env={"TMPDIR": temporary, "RANKSIGHT_CACHE": "", "XDG_CACHE_HOME": ""})["folder"]

    assert cache_with("/dev/shm") == cache_with("/var/tmp") == f"/var/tmp/ranksight-{os.geteuid()}"
