"""Runs programs and measures them."""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]


class BenchError(Exception):
    """A suite cannot give a figure that means anything."""


@dataclass(frozen=True)
class Cost:
    wall: float  # seconds
    cpu: float  # seconds, user and system
    peak: int  # resident bytes


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


@contextmanager
def empty_cache() -> Iterator[dict[str, str]]:
    """An environment in which ranksight finds no index from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        yield {**os.environ, "RANKSIGHT_CACHE": folder}


def output_of(command: Command) -> str:
    with empty_cache() as environment:
        done = subprocess.run(
            words(command), stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=environment
        )
    if done.returncode != 0:
        raise BenchError(f"`{shlex.join(words(command))}` ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def cost_of(command: Command) -> Cost:
    """Of one run, with its output thrown away. Unless it is given `--cache`, it starts with an empty cache."""
    # A child's peak memory starts at that of the process that forked it, which for Python is tens of megabytes.
    # So the small GNU time stands in between, and reports the peak. Its own times are too coarse to use.
    with tempfile.NamedTemporaryFile("r") as report, empty_cache() as environment:
        launch = ["time", "--format=%M", f"--output={report.name}", *words(command)]
        silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp("time", launch, environment, file_actions=silence), 0)
        wall = time.perf_counter() - start
        if status != 0:
            raise BenchError(f"`{shlex.join(words(command))}` failed while it was timed.")
        return Cost(wall, usage.ru_utime + usage.ru_stime, 1024 * int(report.read()))


def typical_costs(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Each command's median times and highest peak. They take turns, so that a busy spell hits them all."""
    rounds = [[cost_of(command) for command in commands] for _ in range(runs)]
    return [
        Cost(
            statistics.median(cost.wall for cost in costs),
            statistics.median(cost.cpu for cost in costs),
            max(cost.peak for cost in costs),
        )
        for costs in zip(*rounds)
    ]
