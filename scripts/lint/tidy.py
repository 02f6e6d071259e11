"""Runs clang-tidy on CMake's unity files, so that the standard headers are parsed once for a folder.

A unit that passed is remembered in the user's cache folder, by a hash of all that it reads. The hash leaves out where
the checkout is, so every clone shares the results.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .project import ROOT

TIDY = "clang-tidy-19"
CONFIG = ROOT / ".clang-tidy"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ranksight-lint"

# The build's flags are gcc's.
CLANG_FLAGS = ["-Wno-unknown-warning-option"]
SHALLOW_ANALYSIS = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]


@dataclass(frozen=True)
class Unit:
    """What one run of clang-tidy parses."""

    main: Path
    sources: list[Path]  # relative to the root
    compiler: str
    flags: list[str]

    def label(self) -> str:
        first = self.sources[0]
        return str(first) if len(self.sources) == 1 else f"{first} and {len(self.sources) - 1} more"

    def tidy_command(self) -> list[str]:
        # The static analyzer is the dearest check, so it is spent on the product alone.
        analysed = self.sources[0].is_relative_to("src")
        options = [] if analysed else ["--checks=-clang-analyzer-*"]
        flags = self.flags + CLANG_FLAGS + (SHALLOW_ANALYSIS if analysed else [])
        return [TIDY, "--quiet", f"--config-file={CONFIG}", *options, str(self.main), "--", *flags]

    def files_read(self) -> list[str]:
        """Empty if the unit cannot be preprocessed, for which clang-tidy will give the reason."""
        listing = subprocess.run([self.compiler, *self.flags, "-M", self.main], capture_output=True, text=True)
        return shlex.split(listing.stdout.replace("\\\n", " "))[1:] if listing.returncode == 0 else []


def unit_of(command: str, main: Path, build: Path) -> Unit:
    compiler, *words = shlex.split(command)
    flags = words[: words.index("-o")]
    if not (main.is_relative_to(build) and main.parent.name == "Unity"):
        return Unit(main, [Path(os.path.relpath(main, ROOT))], compiler, flags)
    text = main.read_text()
    sources = [Path(os.path.relpath(name, ROOT)) for name in re.findall(r'#include "(.+)"', text)]
    # The static analyzer follows included sources only if the main file's name contains this word.
    renamed = main.with_name(f"UnifiedSource{main.name}")
    renamed.write_text(text)
    return Unit(renamed, sources, compiler, flags)


def configure(build: Path) -> list[Unit]:
    done = subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DRANKSIGHT_BATCH=0"], stdout=subprocess.DEVNULL)
    if done.returncode != 0:
        raise SystemExit("lint: CMake failed, so clang-tidy cannot run.")
    entries = json.loads((build / "compile_commands.json").read_text())
    return [unit_of(entry["command"], Path(entry["file"]), build) for entry in entries]


class Checker:
    def __init__(self, build: Path) -> None:
        self.build = build
        version = subprocess.run([TIDY, "--version"], check=True, capture_output=True, text=True).stdout
        self.settings = [line for line in version.splitlines() if "version" in line] + [CONFIG.read_text()]
        self.file_digest = functools.cache(lambda name: self.digest(Path(name).read_text(errors="surrogateescape")))

    def digest(self, text: str) -> str:
        anywhere = text.replace(str(self.build), "<build>").replace(str(ROOT), "<root>")
        return hashlib.sha256(anywhere.encode(errors="surrogateescape")).hexdigest()

    def passes(self, unit: Unit) -> bool:
        command, files = unit.tidy_command(), unit.files_read()
        contents = [f"{name} {self.file_digest(name)}" for name in files]
        stamp = CACHE / self.digest("\n".join(self.settings + command + contents))
        if stamp.exists():
            return True
        start = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        report = f"  {unit.label()}: {time.monotonic() - start:.0f} s\n"
        print(report + (done.stdout + done.stderr if done.returncode else ""), end="", flush=True)
        if done.returncode == 0 and files:
            stamp.touch()
        return done.returncode == 0


def check(files: list[Path], build: Path, jobs: int) -> bool:
    """Checks every unit that has one of `files` as a source."""
    wanted = {file for file in files if file.suffix == ".cpp"}
    if not wanted:
        return True
    units = [unit for unit in configure(build) if wanted.intersection(unit.sources)]
    for file in sorted(wanted.difference(*(unit.sources for unit in units))):
        print(f"  {file}: not part of this machine's build, so not checked")
    units.sort(key=lambda unit: len(unit.sources), reverse=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(Checker(build).passes, units)))
