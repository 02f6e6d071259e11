"""The set-up script, against stand-ins for the system's tools, and the layer check."""

import os
import runpy
import shutil
import subprocess
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest

from support import ROOT

layers = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "lint" / "layers.py")))


def set_up(folder, *, lacking="", user=0, groups="users", apt=True, conda=False, **variables):
    """What the script printed, and the calls that it made to apt-get, sudo and micromamba."""
    log = folder / "calls"
    log.touch()
    tools = {
        "dpkg-query": f'if [ "$3" = "{lacking}" ]; then echo not-installed; else echo installed; fi',
        "id": f'if [ "$1" = -u ]; then echo {user}; else echo {groups}; fi',
        "sudo": f'echo sudo >>"{log}"; exec "$@"',
    }
    if apt:
        tools["apt-get"] = f'echo "$*" >>"{log}"'
    if conda:
        tools["micromamba"] = f'echo "$1 $2 ${{7##*/}}" >>"{log}"; mkdir -p "$5"'
    for name, body in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    for name in "awk bash cksum dirname env grep ln mkdir readlink rm touch".split():
        if not (folder / name).exists():
            (folder / name).symlink_to(shutil.which(name))
    command = [ROOT / "scripts" / "setup.sh", "build", "test"]
    environment = {"PATH": folder, "HOME": folder, "BUILD": folder / "build", **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr, log.read_text().splitlines()


def test_setup_does_nothing_when_all_is_there(tmp_path):
    assert set_up(tmp_path, lacking="shellcheck") == ("", [])


@pytest.mark.parametrize("user, sudo_calls", [(0, 0), (1000, 2)])
def test_setup_announces_and_installs_only_what_is_missing(tmp_path, user, sudo_calls):
    said, calls = set_up(tmp_path, lacking="gfortran", user=user, groups="sudo")
    assert said == "setup: about to install, with apt-get: gfortran\n"
    assert calls[-1] == "install -qq --no-install-recommends gfortran"
    assert calls.count("sudo") == sudo_calls


@pytest.mark.parametrize("system", [{"apt": False}, {"user": 1000}])
def test_setup_lists_what_it_cannot_install(tmp_path, system):
    said, calls = set_up(tmp_path, lacking="libgtest-dev", **system)
    assert said.endswith("\n  libgtest-dev\n")
    assert calls == []


def test_without_root_the_conda_environment_is_made_once_and_used(tmp_path):
    for _ in range(2):
        said, calls = set_up(tmp_path, lacking="libfmt-dev", user=1000, conda=True)
        assert "OTF2 is left out" in said and calls == ["env create environment.yml"]
    path = subprocess.run([ROOT / "scripts" / "conda.sh", "run", "printenv", "PATH"], capture_output=True, text=True,
                          env={**os.environ, "BUILD": tmp_path / "build"}, check=True).stdout
    assert path.startswith(f"{(tmp_path / 'build' / 'conda').resolve()}/bin:")


@pytest.mark.parametrize("case", [{"lacking": "chromium"}, {"lacking": "libfmt-dev", "CONDA": "no"}])
def test_conda_is_left_alone_if_it_is_not_needed_or_not_wanted(tmp_path, case):
    said, calls = set_up(tmp_path, user=1000, conda=True, **case)
    assert said.endswith(f"\n  {case['lacking']}\n") and calls == []


USES = {"base": set(), "team": {"base"}, "model": {"base"}, "read": {"model", "team"}, "read/otf2": {"read"},
        "read/gasnet": {"read"}}


@pytest.mark.parametrize(
    "source, line, allowed",
    [
        ("model/a.hpp", '#include "base/b.hpp"', True),
        ("model/a.hpp", "#include <sys/stat.h>", True),
        ("read/otf2/a.cpp", '#include "read/otf2/b.hpp"', True),
        ("read/otf2/a.cpp", '#include "read/b.hpp"', True),
        ("read/a.cpp", "Team& team = reading.team();", True),
        ("model/a.hpp", "int reader;  // its place in the Team", True),
        ("base/a.cpp", '#include "model/b.hpp"', False),
        ("base/a.cpp", "#include <model/b.hpp>", False),
        ("base/a.cpp", '#include "../model/b.hpp"', False),
        ("read/a.cpp", '#include "base/b.hpp"', False),
        ("read/otf2/a.cpp", '#include "read/gasnet/b.hpp"', False),
        ("read/otf2/a.cpp", "if (reading.team().leads()) return;", False),
        ("unlisted/a.cpp", "", False),
    ],
)
def test_a_folder_uses_only_what_it_lists(source, line, allowed):
    assert (layers.file_findings(PurePosixPath(source), line + "\n", USES) == []) == allowed


def test_the_list_is_read_from_the_folders_cmake_file():
    assert layers.uses_in("ranksight_folder(USES base\n  read/otf2 LIBRARIES zlib)") == {"base", "read/otf2"}
    assert layers.uses_in("ranksight_folder(LIBRARIES zlib)") == set()


def test_a_list_has_no_needless_entry_and_no_circle():
    sources = {PurePosixPath("a/x.cpp"): '#include "b/y.hpp"', PurePosixPath("b/y.hpp"): ""}
    assert layers.list_findings(sources, {"a": {"b"}, "b": set()}) == []
    needless, circle = layers.list_findings(sources, {"a": {"b"}, "b": {"a"}})
    assert "src/b/CMakeLists.txt: lists a" in needless and "use each other" in circle
