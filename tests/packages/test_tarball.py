"""The unpacked tarball that $RANKSIGHT_PREFIX names, on an old system and with MPIs that it was not built for."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests" / "cli"), str(ROOT / "packaging")]

from building import PROGRAMS, call, line_of  # noqa: E402
from conftest import mpi_sessions, own_surroundings  # noqa: E402, F401
from perfetto_writer import MAIN, call as perfetto_call  # noqa: E402
from portable.toolchain import CACHE, create_environment, ready_toolchain  # noqa: E402
from support import EXAMPLES  # noqa: E402

PREFIX = Path(os.environ["RANKSIGHT_PREFIX"])
TOOLCHAIN = ready_toolchain(os.cpu_count())
NOBODY = 65534
FAMILIES = ["mpich", "openmpi"]


def environment(name):
    """As NAME.yml beside this file describes it."""
    if not (CACHE / name / "complete").exists():
        shutil.rmtree(CACHE / name, ignore_errors=True)
        create_environment(CACHE / name, Path(__file__).with_name(f"{name}.yml"))
        (CACHE / name / "complete").touch()
    return CACHE / name


@pytest.fixture(scope="module")
def mpich():
    return environment("mpich")


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


def on_old_system(home, *command, mpi=None):
    """As an ordinary user, in a root that has glibc 2.28, the tarball, and perhaps an MPI."""
    (sysroot,) = TOOLCHAIN.prefix.glob("*/sysroot")
    words = ["bwrap", "--clearenv", "--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm",
             "--perms", "1777", "--tmpfs", "/tmp", "--perms", "755", "--dir", "/opt",
             "--ro-bind", sysroot / "lib64", "/lib64", "--ro-bind", PREFIX, "/opt/ranksight",
             "--bind", home, "/home", "--chdir", "/home", "--setenv", "PATH", "/opt/ranksight/bin:/opt/mpi/bin"]
    if mpi:
        words += ["--ro-bind", mpi, "/opt/mpi", "--ro-bind", "/sys", "/sys",
                  "--setenv", "LD_LIBRARY_PATH", "/opt/mpi/lib"]
    if os.geteuid() == 0:
        words += ["--ro-bind", become_nobody(home), "/become"]
        command = ("/become", *command)
    return call(*words, "--", *command).stdout


def become_nobody(folder):
    (folder / "become.c").write_text(
        "#include <unistd.h>\nint main(int n, char** words) {"
        f"return setgid({NOBODY}) || setuid({NOBODY}) || execvp(words[1], words + 1); }}")
    TOOLCHAIN.run("gcc", folder / "become.c", "-o", folder / "become")
    return folder / "become"


def sites_in(report):
    return {row["line"] for row in json.loads(report)["sites"]["rows"]}


def test_the_old_system_is_old(home):
    assert "version 2.28" in on_old_system(home, "/lib64/libc.so.6")


def test_it_reads_on_an_old_system(home):
    shutil.make_archive(home / "otf2", "xztar", EXAMPLES, "eztrace_allreduce")
    (home / "run.pftrace").write_bytes(MAIN + perfetto_call(0, 100, 2, "solve"))
    assert "Rank 4 holds the job back" in on_old_system(home, "ranksight", "report", "otf2.tar.xz", "--html", "a.html")
    assert "solve" in on_old_system(home, "ranksight", "profile", "run.pftrace")
    on_old_system(home, "ranksight", "export", "otf2.tar.xz", "--to", "sqlite", "-o", "run.sqlite")
    on_old_system(home, "ranksight", "frame", "otf2.tar.xz", "--png", "run.png")
    assert {(home / name).stat().st_uid for name in ("a.html", "run.sqlite", "run.png")} == {os.geteuid() or NOBODY}


def test_it_records_on_an_old_system(home, mpich):
    TOOLCHAIN.run("gcc", "-g", "-pthread", f"-I{mpich}/include", PROGRAMS / "faults.c", f"-L{mpich}/lib", "-lmpi",
                  f"-Wl,-rpath-link,{mpich}/lib", "-o", home / "app")
    on_old_system(home, "ranksight", "record", "-o", "run", "--", "mpiexec", "-n", 2, "./app", "late", 0, 1, mpi=mpich)
    report = on_old_system(home, "ranksight", "report", "run", "--format=json")
    assert line_of("faults.c", "/* relay */") in sites_in(report)
    in_team = ("mpiexec", "-n", 2, "ranksight-mpi", "report", "run", "--format=json")
    assert on_old_system(home, *in_team, mpi=mpich) == report


@pytest.mark.parametrize("family", FAMILIES)
def test_all_that_uses_mpi_works_with_either_family(family, tmp_path):
    launch, program = [f"mpiexec.{family}", "-n", 2], PREFIX / "bin" / "ranksight"
    call(f"mpicc.{family}", "-g", "-pthread", PROGRAMS / "faults.c", "-o", tmp_path / "app")
    call(program, "record", "-o", "run", "--", *launch, "./app", "late", 0, 1, cwd=tmp_path)
    report = call(program, "report", "run", "--format=json", cwd=tmp_path).stdout
    assert line_of("faults.c", "/* relay */") in sites_in(report)
    assert call(*launch, f"{program}-mpi", "report", "run", "--format=json", cwd=tmp_path).stdout == report
    assert "Send avg" in call(*launch, f"{program}-fabric", 1024, 2, 2).stdout


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("library", ["libranksight-mpi.so", "libranksight-mpi.a"])
def test_the_timers_work_with_either_family(family, library, tmp_path):
    call(f"mpicc.{family}", f"-I{PREFIX}/include", EXAMPLES / "timers" / "solver.c", PREFIX / "lib" / library,
         f"-Wl,-rpath,{PREFIX}/lib", "-lm", "-o", tmp_path / "solver")
    call(f"mpiexec.{family}", "-n", 2, tmp_path / "solver", cwd=tmp_path)
    (table,) = tmp_path.glob("ranksight-run-*/*.csv")
    assert '"local","relax",40.0' in table.read_text()


def test_one_command_makes_the_recorder_for_another_mpi(mpich, tmp_path):
    prefix = Path(shutil.copytree(PREFIX, tmp_path / "own", symlinks=True))
    site = {"PATH": f"{prefix}/bin:{mpich}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{mpich}/lib",
            "MPICH_CC": "gcc"}
    call("mpicc_abi", "-g", "-pthread", PROGRAMS / "faults.c", "-o", "app", cwd=tmp_path, env=site)
    record = [prefix / "bin" / "ranksight", "record", "-o", "run", "--", "mpiexec", "-n", 2, "./app", "late", 0, 1]
    assert "run ranksight-build-recorder" in call(*record, cwd=tmp_path, env=site).stderr
    shutil.rmtree(tmp_path / "run")
    call("ranksight-build-recorder", "mpicc_abi", env=site)
    assert "unrecorded" not in call(*record, cwd=tmp_path, env=site).stderr
    report = call("ranksight", "report", "run", "--format=json", cwd=tmp_path, env=site).stdout
    assert line_of("faults.c", "/* relay */") in sites_in(report) and not json.loads(report)["warnings"]


@pytest.mark.parametrize("system", ["modules", "lmod"])
def test_the_module_file_finds_its_installation(system, tmp_path):
    module = environment("lmod") / "lmod" / "lmod" / "libexec" / "lmod" if system == "lmod" else "modulecmd"
    script = 'eval "$("$0" bash use "$1")"; eval "$("$0" bash load ranksight)"; type -p ranksight'
    done = call("bash", "-c", script, module, PREFIX / "share" / "modulefiles", env={"HOME": str(tmp_path)})
    assert done.stdout == f"{PREFIX}/bin/ranksight\n"


def test_every_bundled_library_has_its_licence():
    licences = PREFIX / "share" / "doc" / "ranksight" / "bundled"
    listing = (licences / "README.md").read_text()
    for library in (PREFIX / "lib" / "ranksight" / "bundled").iterdir():
        assert library.name in listing
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (licences / "libmicrohttpd" / "COPYING").read_text()
    assert "OTF2 LICENSE" in (licences / "otf2" / "COPYING").read_text()


def test_no_file_names_the_toolchains_folder():
    found = subprocess.run(["grep", "-rlF", CACHE, PREFIX], capture_output=True, text=True)
    assert (found.returncode, found.stdout) == (1, "")
