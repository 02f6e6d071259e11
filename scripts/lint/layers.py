"""Checks that the #includes in src point only down the layers."""

import posixpath
import re
from pathlib import Path, PurePosixPath

FORMAT = "read/<format>"

# Lowest first.
LAYERS = [
    "probe", "base", "model", "read", FORMAT, "formats", "align", "store", "analysis", "inspect", "verdict", "render",
    "export", "guard", "views", "serve", "compat", "cli", "mpi",
]

# These see the model alone, so that they work for every format.
BLIND_TO_READERS = {"analysis", "inspect", "verdict", "render", "export", "views", "serve"}
READERS = {"read", FORMAT, "formats"}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: PurePosixPath) -> str:
    return FORMAT if path.parts[0] == "read" and len(path.parts) > 2 else path.parts[0]


def objection(source: PurePosixPath, included: PurePosixPath) -> str | None:
    """Why `source` may not include `included`. Both are relative to src."""
    user, used = layer_of(source), layer_of(included)
    if used not in LAYERS:
        return None
    if LAYERS.index(used) > LAYERS.index(user):
        return f"{used} is above {user}"
    if user == used == FORMAT and source.parts[1] != included.parts[1]:
        return "no format includes another; move what they share to src/read"
    if user in BLIND_TO_READERS and used in READERS:
        return f"{user} knows the model, not the readers"
    return None


def findings(source: PurePosixPath, text: str) -> list[str]:
    """For the file `source`, which is relative to src and holds `text`."""
    if layer_of(source) not in LAYERS:
        return [f"src/{source}: its folder has no place in LAYERS of scripts/lint/layers.py"]
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        name = match[1]
        included = PurePosixPath(posixpath.normpath(source.parent / name) if name.startswith(".") else name)
        if reason := objection(source, included):
            found.append(f"src/{source}:{number}: includes {name}, but {reason}")
    return found


def check(root: Path, files: list[Path]) -> bool:
    found = [
        finding
        for file in files
        if file.is_relative_to("src")
        for finding in findings(PurePosixPath(file.relative_to("src")), (root / file).read_text())
    ]
    for finding in found:
        print(finding)
    return not found
