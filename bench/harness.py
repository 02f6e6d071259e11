"""What a suite is given."""

import hashlib
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .measure import BenchError, Command, Cost, typical_costs

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Bench:
    build: Path
    shared: Path
    data: Path
    scale: float
    runs: int

    def program(self, name: str) -> Path:
        return existing(self.build / "bin" / name, "Run it through `make bench`.")

    def baseline(self, name: str) -> Path:
        """The program made of bench/NAME.cpp."""
        return existing(self.build / "bench" / name, "Run it through `make bench`.")

    def mpi(self, tool: str) -> str:
        """mpicc or mpiexec, of the MPI that the build uses."""
        variable = {"mpicc": "MPI_C_COMPILER", "mpiexec": "MPIEXEC_EXECUTABLE"}[tool]
        found = re.search(f"^{variable}:\\w+=(/.*)", (self.build / "CMakeCache.txt").read_text(), re.MULTILINE)
        if not found:
            raise BenchError("this build has no MPI.")
        return found[1]

    def shared_file(self, relative: str) -> Path:
        return existing(self.shared / relative, "Name the folder of generators and baselines with --shared.")

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def kept(self, name: str, source: Path, make: Callable[[Path], object]) -> Path:
        """A folder that `make` filled, now or in an earlier run with the same `name` and the same text in `source`."""
        folder = self.data / f"{name}-{hashlib.sha256(source.read_bytes()).hexdigest()[:8]}"
        if not folder.exists():
            print(f"bench: making {folder}", file=sys.stderr)
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            make(partial)
            partial.rename(folder)
        return folder

    def measure(self, *commands: Command) -> list[Cost]:
        """Check each command's answer first: that run also brings its input into the page cache."""
        return typical_costs(commands, self.runs)


def existing(path: Path, advice: str) -> Path:
    if not path.exists():
        raise BenchError(f"{path} is missing. {advice}")
    return path


def expect_equal(what: str, got: dict[str, object], right: dict[str, object]) -> None:
    if not right:
        raise BenchError(f"{what}: there is no right answer to compare with.")
    for key in sorted(got.keys() | right.keys()):
        if got.get(key) != right.get(key):
            raise BenchError(f"{what} is wrong for {key}: {got.get(key)} instead of {right.get(key)}.")
