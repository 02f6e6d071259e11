"""Asks ranksight's engine, which works in a process of its own.

So it holds no lock of Python's, stops at once, and can neither take a notebook down nor clash with the libraries of
PyTorch or MPI. src/render/columns.hpp describes its answers.
"""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Optional


class Error(Exception):
    """An input that cannot be used, or a request that will not do. Its text is the command's."""


class TraceWarning(UserWarning):
    """The input is damaged or incomplete, and the answer is of the rest."""


def installed(relative: str) -> Path:
    """A file of the ranksight that this package came with: in a wheel, in a build, or in an installation."""
    package = Path(__file__).resolve().parent
    for prefix in (package / "prefix", *list(package.parents)[1:3]):
        if (prefix / relative).is_file():
            return prefix / relative
    raise Error(f"{relative} is missing beside {package}. Install ranksight again, or import it from build/python.")


def main() -> NoReturn:
    """The command `ranksight`, as pip installs it."""
    program = str(installed("bin/ranksight"))
    os.execv(program, [program, *sys.argv[1:]])


def library(name: str) -> Any:
    """Imported only now, so that a job can use the timers without it."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        raise Error(f"tables need {name}. Run `pip install pandas`.") from missing


@dataclass(frozen=True)
class Answer:
    header: dict[str, Any]
    columns: dict[str, Any]


def read_array(stream: Any, kind: str, rows: int) -> Any:
    array = library("numpy").empty(rows, kind)
    if stream.readinto(array) != array.nbytes:
        raise EOFError
    return array


def read_column(stream: Any, column: dict[str, Any], rows: int) -> Any:
    pandas = library("pandas")
    if "values" in column:
        return pandas.Series(column["values"], dtype=None if rows else object)
    array = read_array(stream, column["type"], rows)
    if column.get("categories") is not None:
        return pandas.Categorical.from_codes(array, column["categories"])
    if column.get("nulls"):
        masked = pandas.arrays.IntegerArray if column["type"] == "i8" else pandas.arrays.FloatingArray
        return masked(array, read_array(stream, "?", rows))
    return array


def read_answer(stream: Any) -> Optional[Answer]:
    """None if it breaks off."""
    size = int.from_bytes(stream.read(8), sys.byteorder)
    if len(text := stream.read(size)) < max(size, 1):
        return None
    header = json.loads(text)
    try:
        columns = {one["name"]: read_column(stream, one, header["rows"]) for one in header.get("columns", [])}
        return Answer(header, columns)
    except EOFError:
        return None


def ask(arguments: Sequence[str], folder: str) -> Answer:
    """`folder` is where relative paths start."""
    command = [str(installed("bin/ranksight")), "python-question", "--quiet", *arguments]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, start_new_session=True) as engine:
        try:
            answer = read_answer(engine.stdout)
            failure = engine.stderr.read().decode(errors="replace") if engine.stderr else ""
            if engine.wait() == 0 and answer:
                return answer
        except BaseException:
            engine.terminate()
            raise
    raise Error(failure.strip().removeprefix("ranksight: ") or f"ranksight ended with status {engine.returncode}.")
