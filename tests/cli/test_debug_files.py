"""Call sites of a program whose debug information is in other files."""

import os
import shutil
import socket
from pathlib import Path

import pytest
from building import PROGRAMS, call, compiled, line_of, mpis, needs_mpi
from recording import recorded
from support import ask

pytestmark = needs_mpi

RELAY = (str(PROGRAMS / "faults.c"), line_of("faults.c", "/* relay */"))
WITH_ID, WITHOUT_ID = "-Wl,--build-id", "-Wl,--build-id=none"
each_way_to_check = pytest.mark.parametrize("build_id", [WITH_ID, WITHOUT_ID], ids=["build id", "checksum"])

needs_dwz = pytest.mark.skipif(not shutil.which("dwz"), reason="there is no dwz")


def built(folder, *flags, name="app"):
    return Path(shutil.copy(compiled(mpis()[0].tool("mpicc"), "faults.c", *flags), folder / name))


def split(program):
    """Strips the program, and returns the debug file that it then links to."""
    debug_file = program.with_suffix(".debug")
    call("objcopy", "--only-keep-debug", program, debug_file)
    call("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program)
    return debug_file


def run_of(program):
    recorded(program.parent, mpis()[0], 2, program, "late", 0, 1)
    return program.parent / "run"


def sites(run, **options):
    """By way of the cache."""
    answer = ask("report", run, **options)
    assert not answer["warnings"]
    return {(row["file"], row["line"]) for row in answer["sites"]["rows"]}


def are_bare_addresses(places):
    return {file.split("+")[0] for file, _ in places} == {"app"}


@each_way_to_check
def test_lines_come_and_go_with_the_debug_file(tmp_path, build_id):
    debug_file = split(built(tmp_path, build_id)).rename(tmp_path / "away")
    run = run_of(tmp_path / "app")
    (tmp_path / ".debug").mkdir()
    for place in ("app.debug", ".debug/app.debug"):
        assert are_bare_addresses(sites(run))
        debug_file.rename(tmp_path / place)
        assert RELAY in sites(run)
        (tmp_path / place).rename(debug_file)
    assert are_bare_addresses(sites(run))


@each_way_to_check
def test_the_debug_file_of_another_build_is_passed_over(tmp_path, build_id):
    (tmp_path / ".debug").mkdir()
    right = split(built(tmp_path, build_id)).rename(tmp_path / "away")
    split(built(tmp_path, build_id, "-O1", name="other")).rename(tmp_path / "app.debug")
    run = run_of(tmp_path / "app")
    assert are_bare_addresses(sites(run))
    right.rename(tmp_path / ".debug" / "app.debug")
    assert RELAY in sites(run)


def test_a_debug_file_without_lines_still_names_the_routines(tmp_path):
    split(built(tmp_path, "-g0"))
    assert {file.split("+")[0] for file, _ in sites(run_of(tmp_path / "app"))} == {"main", "relay"}


def test_a_fifo_in_the_place_of_a_file_is_not_waited_for(tmp_path):
    program = built(tmp_path)
    debug_file = split(program)
    run = run_of(program)
    debug_file.unlink()
    os.mkfifo(debug_file)
    assert are_bare_addresses(sites(run))
    program.unlink()
    os.mkfifo(program)
    assert [warning["code"] for warning in ask("sites", run)["warnings"]] == ["changed_program"]


def test_no_debuginfod_server_is_asked(tmp_path):
    split(built(tmp_path, WITH_ID)).unlink()
    run = run_of(tmp_path / "app")
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}", "DEBUGINFOD_TIMEOUT": "1",
                    "DEBUGINFOD_CACHE_PATH": str(tmp_path / "fetched"), "no_proxy": "127.0.0.1"}
        assert are_bare_addresses(sites(run, env=settings))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@needs_dwz
def test_what_dwz_moved_out_is_read_only_from_its_own_file(tmp_path):
    """In DWARF 4 the folder of a source with a relative name is a string that dwz moves."""
    def compressed(folder):
        folder.mkdir()
        shutil.copy(PROGRAMS / "faults.c", folder)
        call(mpis()[0].tool("mpicc"), "-gdwarf-4", "faults.c", "-o", "app", cwd=folder)
        shutil.copy(folder / "app", folder / "twin")
        call("dwz", "-m", "shared.debug", "app", "twin", cwd=folder)
        return folder / "shared.debug"

    own, foreign = compressed(tmp_path / "own"), compressed(tmp_path / "foreign")
    run = run_of(tmp_path / "own" / "app")
    assert (str(tmp_path / "own" / "faults.c"), RELAY[1]) in sites(run)
    foreign.replace(own)
    assert ("faults.c", RELAY[1]) in sites(run)
    own.unlink()
    os.mkfifo(own)
    assert ("faults.c", RELAY[1]) in sites(run)
