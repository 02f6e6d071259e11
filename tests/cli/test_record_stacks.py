"""The recorder sees functions, threads, files and cores in programs that were not built for it."""

import os
import shutil
import sys

import pytest
from building import PROGRAMS, call, compiled, line_of, mpis, needs_mpi, shared
from recording import RANKSIGHT, RECORD, recorded
from support import ask, ranksight, rows_by_name, warnings

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="stacks are sampled on x86-64 only")

MS = 1_000_000
PYTHONS = [sys.executable, *os.environ.get("OTHER_PYTHONS", "").split()]


def stacks(*options):
    return compiled("cc", "stacks.c", "-O2", "-fomit-frame-pointer", "-fopenmp", *options)


def record(folder, *command, **options):
    call(*RECORD, *command, cwd=folder, **options)
    return folder / "run"


def paths(run):
    return {tuple(row["path"]): row for row in ask("profile", run, "--tree")["rows"]}


def on_core(run, name):
    """The time in a function, without what a busy machine has taken from it."""
    return sum(row["exclusive_ns"] for path, row in paths(run).items()
               if name in path and path[-1] != "(waiting for a core)")


@pytest.fixture(scope="module")
def shares(tmp_path_factory):
    return record(tmp_path_factory.mktemp("shares"), stacks(), "shares")


def test_stacks_go_through_arrays_and_realigned_frames_to_inlined_functions(shares):
    assert ("main", "shares", "realigned", "with_array", "heavy", "burn") in paths(shares)
    assert all(path[0] == "main" for path in paths(shares) if "heavy" in path)


def test_functions_get_their_time_and_are_marked_as_estimates(shares):
    assert on_core(shares, "heavy") == pytest.approx(720 * MS, rel=0.25)
    assert on_core(shares, "light") == pytest.approx(240 * MS, rel=0.45)
    heavy = rows_by_name(ask("profile", shares))["heavy"]
    assert (heavy["calls"], heavy["estimated"], heavy["line"]) == (None, True, line_of("stacks.c", "/* heavy */"))


def test_a_program_without_mpi_is_one_rank_in_every_command(shares, tmp_path):
    info = ask("info", shares)
    assert info["ranks"] == 1 and not info["warnings"] and info["lanes"][0]["ran_on"]
    found = ask("find", shares, "--name", "heavy")["occurrences"]
    inclusive = rows_by_name(ask("profile", shares))["heavy"]["inclusive_ns"]
    assert sum(one["end_ns"] - one["begin_ns"] for one in found) == inclusive
    assert "heavy" in ask("stack", shares, "--at", f"{found[len(found) // 2]['begin_ns']}ns")["lanes"][0]["stack"]
    assert "main;shares;light;burn " in ranksight("export", shares, "--to=folded").stdout
    ranksight("index", shares, "-o", tmp_path / "run.rsight")
    for command in ("info", "profile"):
        assert ask(command, tmp_path / "run.rsight") == ask(command, shares)


@needs_mpi
def test_ranks_of_a_program_that_was_built_without_mpi_are_pointed_out(shares, tmp_path):
    recorded(tmp_path, mpis()[0], 2, stacks(), "naps")
    assert any("repeating the whole job" in note for note in ask("report", tmp_path / "run")["notes"])
    assert not any("MPI" in note for note in ask("report", shares)["notes"])


def test_sleep_goes_to_no_function(tmp_path):
    run = record(tmp_path, stacks(), "naps")
    assert on_core(run, "heavy") == pytest.approx(540 * MS, rel=0.4)
    assert rows_by_name(ask("profile", run))["(outside recorded calls)"]["exclusive_ns"] > 800 * MS


def test_stripped_libraries_that_come_and_go_at_one_address(tmp_path):
    for name in ("first", "second"):
        shutil.copy(stacks("-shared", "-fPIC", "-s", f"-DPLUGIN={name}"), tmp_path / f"{name}.so")
    seen = paths(record(tmp_path, stacks(), "plugins"))
    for name in ("first", "second"):
        assert ("main", "plugins", name, f"[{name}.so]") in seen
    assert not [path for path in seen if {"first", "[second.so]"} <= set(path)]


@pytest.mark.skipif(not shutil.which("gfortran"), reason="there is no gfortran")
def test_fortran(tmp_path):
    run = record(tmp_path, compiled("gfortran", "stacks.f90", "-O2"))
    assert on_core(run, "radiation") > 150 * MS
    (write,) = (row for row in ask("profile", run, "--by-site")["rows"] if row["name"] == "write")
    assert write["file"].endswith("stacks.f90") and write["data_file"].endswith("/history.txt")


@pytest.mark.parametrize("python", PYTHONS)
def test_python_frames_are_merged_with_native_ones(tmp_path, python):
    run = record(tmp_path, python, PROGRAMS / "script.py")
    assert any(path[-3:] == ("<module> script.py", "order", "größe") for path in paths(run))
    rows = rows_by_name(ask("profile", run))
    assert [rows[name]["line"] for name in ("größe", "order")] == [line_of("script.py", "# busy"),
                                                                   line_of("script.py", "# order")]
    (write,) = (row for row in ask("profile", run, "--by-site")["rows"]
                if row["name"] == "write" and row["data_file"].endswith("/result.txt"))
    assert (write["caller"], write["line"], write["bytes"]) == ("save", line_of("script.py", "# save"), 10)


def test_an_unknown_python_gets_native_frames_and_a_note(tmp_path):
    (tmp_path / "version.c").write_text('const char* Py_GetVersion(void) { return "3.99.0 (main)"; }')
    answer = ask("profile", record(tmp_path, stacks(tmp_path / "version.c", "-rdynamic"), "files"))
    assert "Python 3.99.0 have native frames only" in answer["warnings"][0]["text"] and "burn" in rows_by_name(answer)


@pytest.mark.parametrize("policy", ["active", "passive"])
def test_waiting_at_a_barrier_is_no_work(tmp_path, policy):
    report = ask("report", record(tmp_path, stacks(), "threads", env={"OMP_WAIT_POLICY": policy}))
    useful = next(part["ns"] for part in report["ledger"]["parts"] if part["cause"] == "useful")
    assert report["ledger"]["workers"] == 2 and useful == pytest.approx(720 * MS, rel=0.3)
    uneven = [one["function"] for one in report["findings"] if one["kind"] == "thread_imbalance"]
    assert uneven == ["relax"] or report["findings"][0]["kind"] == "shared_core"  # on a busy machine


def test_more_threads_than_cores(tmp_path):
    first = ask("report", record(tmp_path, stacks(), "crowded"))["findings"][0]
    assert (first["kind"], first["cause"]) == ("shared_core", "starved")
    assert "the 3 threads of rank 0 share core" in first["text"] and "--cpus-per-task=3" in first["advice"]


@pytest.mark.parametrize("options", [(), ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")])
def test_calls_on_files_have_their_file_bytes_and_whole_stack(tmp_path, options):
    run = record(tmp_path, stacks(*options), "files")
    moved = {}
    for row in ask("profile", run, "--by-site")["rows"]:
        key = row["name"], os.path.basename(row["data_file"])
        moved[key] = moved.get(key, 0) + row["bytes"]
    assert moved.pop(("fprintf", "stdio.dat")) + moved.pop(("fclose", "stdio.dat")) == 50_000
    assert moved == {("open", "posix.dat"): 0, ("write", "posix.dat"): 300, ("fsync", "posix.dat"): 0,
                     ("close", "posix.dat"): 0, ("fopen", "stdio.dat"): 0, ("fgets", "stdio.dat"): 50_000}
    writes = {path[2]: row["calls"] for path, row in paths(run).items() if path[-1] == "write"}
    assert writes == {"save_mesh": 10, "save_fields": 20}


def test_formatting_text_is_no_useful_work(tmp_path):
    (finding,) = (one for one in ask("report", record(tmp_path, stacks(), "dump"))["findings"] if one["cause"] == "io")
    assert finding["function"] == "dump" and "binary format" in finding["advice"]


def test_samples_lie_within_timers(tmp_path):
    (tmp_path / "timed.c").write_text(f"""#include <ranksight/ranksight.h>
#include "{PROGRAMS}/burn.h"
NAMED void kernel(void) {{ burn(200); }}
NAMED void solve(void) {{ ranksight_enter("solve"); kernel(); ranksight_exit("solve"); }}
int main(void) {{ solve(); }}""")
    seen = paths(record(tmp_path, compiled("cc", tmp_path / "timed.c", "-O2", *shared("ranksight"))))
    assert seen["solve",]["calls"] == 1 and seen["solve", "kernel"]["inclusive_ns"] > 150 * MS


@pytest.mark.parametrize("mode", ["calls", "handlers", "defaults", "masks", "churn", "cancelled", "coroutine",
                                  "logging", "small_stack", "jumps"])
def test_sampling_does_not_show(tmp_path, mode):
    program = compiled("c++", "fragile.cpp", "-std=c++20", "-O2", "-Wl,-z,now")
    plain = call(program, mode, cwd=tmp_path).stdout
    assert call(*RECORD, program, mode, cwd=tmp_path).stdout == plain
    answer = ask("profile", tmp_path / "run")
    assert not answer["warnings"] and any(row["estimated"] for row in answer["rows"])
    if mode in ("handlers", "defaults", "masks", "jumps"):
        assert on_core(tmp_path / "run", "after_the_change") > 100 * MS


def test_of_a_scripts_processes_the_busiest_is_read(tmp_path):
    run = record(tmp_path, "sh", "-c", f"{stacks()} files; ls; {stacks()} shares; true")
    answer = ask("profile", run)
    assert "shares" in rows_by_name(answer) and warnings(answer) == {"other_processes": 1}


def test_a_busy_shell_keeps_its_descriptors_and_may_end_by_exec(tmp_path):
    script = "for ((i = 0; i < 100000; ++i)); do :; done; exec 200> lock; echo mine >&200; exec true"
    run = record(tmp_path, "bash", "-c", script)
    assert (tmp_path / "lock").read_text() == "mine\n" and not ask("info", run)["warnings"]


def test_the_busiest_process_is_read_after_many_others(tmp_path):
    script = f"{stacks()} files;" * 5 + f"{stacks()} shares; true"
    assert "shares" in rows_by_name(ask("profile", record(tmp_path, "sh", "-c", script, env={"PMI_RANK": "0"})))


def test_python_may_exit_while_another_thread_writes(tmp_path):
    script = """import os, threading, time
def write():
    file = os.open("log", os.O_WRONLY | os.O_CREAT)
    while True: os.pwrite(file, bytes(2**22), 0)
for _ in range(3): threading.Thread(target=write, daemon=True).start()
time.sleep(0.3)"""
    assert "pwrite" in rows_by_name(ask("profile", record(tmp_path, sys.executable, "-X", "dev", "-c", script)))


def test_record_ends_with_the_command_for_the_report(tmp_path):
    script = f"{stacks()} files; exit 3"
    done = call(RANKSIGHT, "record", "-o", "my run", "--", "sh", "-c", script, cwd=tmp_path, status=3)
    assert done.stderr == "ranksight: recorded. To see where the time went, run: ranksight report 'my run'\n"
    folder = call(RANKSIGHT, "record", "--", stacks(), "files", cwd=tmp_path).stderr.split()[-1]
    assert ask("info", tmp_path / folder)["ranks"] == 1
    assert not call(RANKSIGHT, "record", "--quiet", "--", stacks(), "files", cwd=tmp_path).stderr


def test_record_says_why_nothing_was_recorded(tmp_path):
    assert "no process called MPI or worked for 50 ms" in call(*RECORD, stacks(), cwd=tmp_path).stderr
    (tmp_path / "empty.c").write_text("int main(void) {}")
    static = compiled("cc", tmp_path / "empty.c", "-static")
    assert "is linked statically" in call(*RECORD, static, cwd=tmp_path).stderr and not (tmp_path / "run").exists()
