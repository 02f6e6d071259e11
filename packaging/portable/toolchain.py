"""The compilers and libraries of conda-forge, which are made for an old glibc, and the two that only Debian has."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

OLDEST_GLIBC = (2, 28)
ENVIRONMENT = Path(__file__).with_name("environment.yml")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ranksight-portable"


def output_of(*command: str | Path, cwd: Path | None = None, **variables: str) -> str:
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout}{done.stderr}package: {command[0]} failed.")
    return done.stdout


@dataclass(frozen=True)
class Toolchain:
    prefix: Path

    def run(self, tool: str, *arguments: str | Path, cwd: Path | None = None) -> str:
        return output_of(tool, *arguments, cwd=cwd, PATH=f"{self.prefix}/bin:{os.environ['PATH']}",
                         CONDA_PREFIX=str(self.prefix), PKG_CONFIG_PATH="", CC="gcc", CXX="g++", FC="gfortran")

    @property
    def debians_licences(self) -> Path:
        return self.prefix / "debian-licences"


def create_environment(prefix: Path, description: Path) -> None:
    tool = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not tool:
        raise SystemExit("package: the tarball is built with conda-forge's compilers. Put micromamba on the PATH.")
    # The packages stay unpacked beside it, since the tarball takes their files and licences from there.
    output_of(tool, "env", "create", "--quiet", "--prefix", prefix, "--file", description,
              CONDA_PKGS_DIRS=str(CACHE / "packages"), CONDA_OVERRIDE_GLIBC="{}.{}".format(*OLDEST_GLIBC),
              CONDA_ALWAYS_YES="true", MAMBA_ALWAYS_YES="true")


def fetch_debian_source(package: str, folder: Path) -> None:
    """Unpacks it into folder/source, by way of the system's own mirrors. It needs no root."""
    mirrors = output_of("apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)",
                        "Origin: Debian", "Identifier: Packages")
    (folder / "sources.list").write_text("\n".join(sorted(set(mirrors.splitlines()))))
    for part in ("lists/partial", "parts", "source"):
        (folder / part).mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources.list", f"-oDir::Etc::SourceParts={folder}/parts",
           f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}"]
    output_of(*apt, "update")
    output_of(*apt, "source", "--download-only", package, cwd=folder)
    output_of("tar", "--extract", "--strip-components=1", "--file", next(folder.glob("*.orig.tar.*")),
              cwd=folder / "source")


def add_otf2(toolchain: Toolchain, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fetch_debian_source("otf2", Path(folder))
        source = Path(folder, "source")
        toolchain.run("./configure", f"--prefix={toolchain.prefix}", "--disable-shared", "--with-pic",
                      "--without-sionlib", "PYTHON=:", "PYTHON_FOR_GENERATOR=:", "SPHINX=:", cwd=source)
        toolchain.run("make", f"-j{jobs}", cwd=source)
        toolchain.run("make", "install", cwd=source)
        shutil.copy(source / "COPYING", toolchain.debians_licences / "otf2")


def add_protozero(toolchain: Toolchain) -> None:
    shutil.copytree("/usr/include/protozero", toolchain.prefix / "include/protozero")
    shutil.copy("/usr/share/doc/libprotozero-dev/copyright", toolchain.debians_licences / "protozero")


def ready_toolchain(jobs: int) -> Toolchain:
    """It is kept in the user's cache folder until this file or environment.yml changes."""
    digest = hashlib.sha256(ENVIRONMENT.read_bytes() + Path(__file__).read_bytes()).hexdigest()[:8]
    toolchain = Toolchain(CACHE / f"toolchain-{digest}")
    if not (toolchain.prefix / "complete").exists():
        print(f"package: making the toolchain in {toolchain.prefix}", flush=True)
        shutil.rmtree(toolchain.prefix, ignore_errors=True)
        create_environment(toolchain.prefix, ENVIRONMENT)
        toolchain.debians_licences.mkdir()
        add_protozero(toolchain)
        add_otf2(toolchain, jobs)
        (toolchain.prefix / "complete").touch()
    return toolchain
