"""The installed tree, moved away from where it was put, or the one that $RANKSIGHT_PREFIX names."""

import os
import sys
from pathlib import Path

import pytest
from building import call, compiled, mpis, needs_mpi
from manual import broken_links
from support import BUILD, EXAMPLES, FIXTURES, mpiexec
from viewing import served


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "RANKSIGHT_PREFIX" in os.environ:
        return Path(os.environ["RANKSIGHT_PREFIX"])
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_it_reports_and_serves_and_keeps_the_stand_ins_apart(prefix):
    program, example = prefix / "bin" / "ranksight", FIXTURES / "recording" / "version1"
    assert "2 ranks" in call(program, "report", example).stdout
    with served(example, program=[program]) as client:
        assert client.get("run")["ranks"] == 2 and client.send(f"/?{client.url.query}")[0] == 200
    assert sorted(path.name for path in (prefix / "libexec" / "ranksight").iterdir()) == [
        "crunch_mpiGraph", "gasnet_trace", "hpcserver", "upc_trace"]
    assert not (prefix / "bin" / "hpcserver").exists()


@needs_mpi
def test_it_records(prefix, tmp_path):
    mpi, program = mpis()[0], prefix / "bin" / "ranksight"
    call(program, "record", "-o", tmp_path, "--", *mpi.launch(2), compiled(mpi.tool("mpicc"), "faults.c"), "late", 0, 1)
    assert "MPI_Recv" in call(program, "profile", tmp_path).stdout
    assert "MPI_Recv" in call(*mpiexec(2), prefix / "bin" / "ranksight-mpi", "profile", tmp_path).stdout


@needs_mpi
@pytest.mark.parametrize("way", ["cmake", "pkg-config"])
def test_an_outside_project_builds_against_the_timers(prefix, tmp_path, way):
    mpi = mpis()[0]
    if way == "cmake":
        call("cmake", "-S", EXAMPLES / "timers", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
             f"-DMPI_EXECUTABLE_SUFFIX={mpi.suffix}")
        call("cmake", "--build", tmp_path)
    else:
        flags = call("pkg-config", "--cflags", "--libs", "ranksight-mpi",
                     env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout.split()
        call(mpi.tool("mpicc"), EXAMPLES / "timers" / "solver.c", *flags, "-o", tmp_path / "solver")
    call(*mpi.launch(2), tmp_path / "solver", cwd=tmp_path)
    assert '"local","relax",40.0' in next(tmp_path.glob("ranksight-run-*/*.csv")).read_text()


@pytest.mark.parametrize("line, offered", [("rep", "report replay"), ("export --t", "--to --top"),
                                           ("export --to s", "sqlite"), ("export file", "")])
def test_bash_completes_commands_flags_and_choices(prefix, line, offered):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ranksight "$1" "${@: -1}" "${@: -2:1}"'
    completion = prefix / "share" / "bash-completion" / "completions" / "ranksight"
    done = call("bash", "-c", script + '; echo "${COMPREPLY[@]}"', completion, "ranksight", *line.split())
    assert done.stdout.strip() == offered


def test_a_commands_man_page_has_its_flags(prefix):
    assert "\\-\\-fail\\-on\\-finding" in (prefix / "share" / "man" / "man1" / "ranksight-report.1").read_text()


def test_the_python_package_finds_its_engine(prefix):
    script = f"import ranksight; print(ranksight.open({str(FIXTURES / 'recording' / 'version1')!r}).info()['ranks'])"
    assert call(sys.executable, "-c", script, env={"PYTHONPATH": str(prefix / "lib" / "python")}).stdout == "2\n"


def test_the_links_of_the_installed_manual_lead_somewhere(prefix):
    assert not broken_links(prefix / "share" / "doc" / "ranksight")


def test_the_installed_demo_runs(prefix, tmp_path):
    demo = prefix / "share" / "doc" / "ranksight" / "examples" / "demo" / "demo.sh"
    settings = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "MPICC": "false"}
    assert "The prediction held." in call(demo, cwd=tmp_path, env=settings).stdout
