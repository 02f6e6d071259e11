"""A recording keeps its names and lines when the program is rebuilt, and keeps nothing else of it."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from building import call, compiled, line_of, mpis, needs_mpi
from recording import RECORD, recorded
from support import ask, warnings

pytestmark = needs_mpi

each_build_id = pytest.mark.parametrize("build_id", ["-Wl,--build-id", "-Wl,--build-id=none"])


def build(path, source, *flags):
    Path(path).unlink(missing_ok=True)
    return Path(shutil.copy(compiled(mpis()[0].tool("mpicc"), source, *flags), path))


def kept(folder):
    return list((folder / "run").glob(".names-*"))


def expect_same_lines_after_a_rebuild(folder, module, *flags):
    before = ask("profile", folder / "run", "--by-site")
    assert line_of("faults.c", "/* relay */") in [row["line"] for row in before["rows"]]
    build(module, "kinds.c", *flags)
    assert ask("profile", folder / "run", "--by-site") == before


@each_build_id
def test_a_program_that_a_script_runs_keeps_its_lines_but_not_its_code(tmp_path, build_id):
    program = build(tmp_path / "app", "faults.c", build_id)
    recorded(tmp_path, mpis()[0], 2, "sh", "-c", "./app late 0 1")
    (copy,) = kept(tmp_path)
    call("objcopy", "--dump-section", f".text={tmp_path}/code", program, tmp_path / "unused")
    assert (tmp_path / "code").read_bytes()[:64] not in copy.read_bytes()
    expect_same_lines_after_a_rebuild(tmp_path, program, build_id)


def test_a_copy_that_an_earlier_release_named_by_a_hash_is_found(tmp_path):
    program = build(tmp_path / "app", "faults.c", "-Wl,--build-id=0x0123456789abcdef")
    recorded(tmp_path, mpis()[0], 2, program, "late", 0, 1)
    (tmp_path / "run" / ".names-0123456789abcdef").rename(tmp_path / "run" / ".names-2eeaf09d1cb5f662")
    expect_same_lines_after_a_rebuild(tmp_path, program)


def test_a_job_that_aborts_keeps_its_names(tmp_path):
    (tmp_path / "app.c").write_text(
        "#include <mpi.h>\nint main() { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Abort(MPI_COMM_WORLD, 3); }")
    (tmp_path / ".spack").mkdir()
    (tmp_path / "bin").mkdir()
    call(mpis()[0].tool("mpicc"), "-g", "app.c", "-o", "bin/app", cwd=tmp_path)
    command = [*RECORD, *mpis()[0].launch(2), "bin/app"]
    subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, timeout=120)
    (tmp_path / "bin" / "app").unlink()
    assert 2 in [row["line"] for row in ask("profile", tmp_path / "run", "--by-site")["rows"]]


def test_a_program_may_exit_from_a_signal_that_interrupts_malloc(tmp_path):
    (tmp_path / "app.c").write_text("""
        #include <stdlib.h>
        #include <time.h>
        void* __libc_malloc(size_t);
        static int is_locked;
        void* malloc(size_t size) { return is_locked ? abort(), NULL : __libc_malloc(size); }
        int main() {
          while (clock() < CLOCKS_PER_SEC / 2) for (volatile int turn = 0; turn < 1000000; ++turn) {}
          is_locked = 1;
          exit(0);
        }""")
    call("cc", "-g", "app.c", "-o", "app", cwd=tmp_path)
    call(*RECORD, "./app", cwd=tmp_path)
    assert kept(tmp_path)


@pytest.mark.parametrize("name", ["libapp.so", "libmpiutils.so", "mca_solver.so"])
def test_a_library_keeps_its_lines(tmp_path, name):
    library = build(tmp_path / name, "faults.c", "-shared", "-fPIC")
    call(mpis()[0].tool("mpicc"), "-o", tmp_path / "app", library)
    recorded(tmp_path, mpis()[0], 2, "./app", "late", 0, 1)
    expect_same_lines_after_a_rebuild(tmp_path, library)


@pytest.mark.parametrize("dwarf", ["-gdwarf-4", "-gdwarf-5"])
def test_the_copy_is_as_private_as_the_program_and_has_no_macros(tmp_path, dwarf):
    program = build(tmp_path / "app", "faults.c", "-g3", dwarf, "-DPASSWORD=MadeUpSecret")
    program.chmod(0o700)
    recorded(tmp_path, mpis()[0], 2, program, "late", 0, 1)
    (copy,) = kept(tmp_path)
    assert b"MadeUpSecret" in program.read_bytes() and b"MadeUpSecret" not in copy.read_bytes()
    assert copy.stat().st_mode & 0o777 == 0o600
    expect_same_lines_after_a_rebuild(tmp_path, program)


def test_function_names_are_kept_where_there_is_no_room_for_lines(tmp_path):
    program = build(tmp_path / "app", "faults.c")
    (tmp_path / "padding").write_bytes(bytes(20 << 20))
    call("objcopy", "--add-section", f".debug_padding={tmp_path}/padding", program)
    recorded(tmp_path, mpis()[0], 2, "prlimit", f"--fsize={16 << 20}", program, "late", 0, 1)
    build(program, "kinds.c")
    assert kept(tmp_path)[0].stat().st_size < 1 << 20
    assert "main" in [row["name"] for row in ask("profile", tmp_path / "run")["rows"]]


def test_a_program_without_mpi_keeps_its_names_although_it_is_killed(tmp_path):
    (tmp_path / "app.c").write_text("volatile int turns; void spin(void) { for (;;) ++turns; } int main() { spin(); }")
    call("cc", "-g", "app.c", "-o", "app", cwd=tmp_path)
    with subprocess.Popen([*RECORD, "./app"], cwd=tmp_path) as job:
        try:
            deadline = time.monotonic() + 60
            while not [copy for copy in kept(tmp_path) if copy.read_bytes()[:4] == b"\x7fELF"]:
                assert time.monotonic() < deadline
                time.sleep(0.05)
            while "spin" not in [row["name"] for row in ask("profile", tmp_path / "run")["rows"]]:
                assert time.monotonic() < deadline
        finally:
            job.send_signal(signal.SIGKILL)
    (tmp_path / "app").unlink()
    assert "spin" in [row["name"] for row in ask("profile", tmp_path / "run")["rows"]]


@each_build_id
def test_a_rebuilt_package_gives_addresses_and_not_wrong_lines(tmp_path, build_id):
    for folder in ("conda-meta", "bin"):
        (tmp_path / folder).mkdir()
    program = build(tmp_path / "bin" / "app", "faults.c", build_id)
    recorded(tmp_path, mpis()[0], 2, program, "late", 0, 1)
    assert not kept(tmp_path)
    build(program, "kinds.c", build_id)
    answer = ask("sites", tmp_path / "run")
    assert all(row["file"].startswith("app+0x") for row in answer["rows"]) and "changed_program" in warnings(answer)
