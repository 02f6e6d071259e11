"""Compiles and launches programs as a user would."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import BUILD, ROOT, cmake_value

PROGRAMS = ROOT / "tests" / "programs"
FOLDER = tempfile.TemporaryDirectory()

needs_mpi = pytest.mark.skipif(not (BUILD / "lib" / "libranksight-mpi.a").exists(), reason="this build has no MPI")


class Mpi:
    def __init__(self, family, suffix):
        self.family, self.suffix = family, suffix

    def tool(self, name):
        return name + self.suffix

    def launch(self, ranks):
        return [self.tool("mpiexec"), "-n", ranks]


@functools.cache
def mpis():
    """Those that the build has a recorder for. The first is the one that its libraries use."""
    built = [path.stem.removeprefix("recorder-") for path in sorted((BUILD / "lib" / "ranksight").glob("recorder-*"))]
    found = [Mpi(family, f".{family}" if shutil.which(f"mpicc.{family}") else "") for family in built]
    return sorted(found, key=lambda mpi: not cmake_value("MPI_C_COMPILER").endswith(mpi.suffix))


def call(*command, status=0, env=None, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300,
                          env={**os.environ, **(env or {})}, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@functools.cache
def compiled(compiler, *words):
    """A word that names a file of tests/programs stands for it."""
    folder = Path(tempfile.mkdtemp(dir=FOLDER.name))
    words = [PROGRAMS / word if isinstance(word, str) and (PROGRAMS / word).is_file() else word for word in words]
    call(compiler, "-g", "-pthread", f"-I{ROOT}/include", f"-I{BUILD}/include", *words, "-o", "program", cwd=folder)
    return folder / "program"


def shared(library):
    return f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", f"-l{library}"


def static(library):
    return BUILD / "lib" / f"lib{library}.a", "-lstdc++", "-lm", "-ldl"


def line_of(source, mark):
    (number,) = (number for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if mark in line)
    return number
