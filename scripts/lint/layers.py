"""Holds each folder of src to the folders that its CMakeLists.txt lists after USES."""

import graphlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

Uses = Mapping[str, set[str]]

USES = re.compile(r"ranksight_folder\(\s*USES\s([^)]*?)(?:\sLIBRARIES\s|\))")
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>)')
# A header can hand on a team to a folder that does not include its definition.
TEAM_IN_CODE = re.compile(r"\b(Team|Shares|Dismissed)\b|(\.|->)team\b")
CARRIES_TEAM = "base/workspace.hpp"  # as a pointer, from the program to the folders that use it


def folder_of(path: PurePosixPath) -> str:
    """The probes count as one folder."""
    return "probe" if path.parts[0] == "probe" else str(path.parent)


def uses_in(cmake_lists: str) -> set[str]:
    match = USES.search(cmake_lists)
    return set(match[1].split()) if match else set()


def included_folders(source: PurePosixPath, text: str, uses: Uses) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if match := INCLUDE.match(line):
            name = match[1] or match[2]
            path = PurePosixPath(posixpath.normpath(source.parent / name) if name.startswith(".") else name)
            if (folder := folder_of(path)) in uses and folder != folder_of(source):
                yield number, folder


def file_findings(source: PurePosixPath, text: str, uses: Uses) -> list[str]:
    """For the file `source`, which is relative to src and holds `text`."""
    own = folder_of(source)
    if own not in uses:
        return [f"src/{source}: its folder has no CMakeLists.txt"]
    found = [
        f"src/{source}:{number}: includes from {folder}, which src/{own}/CMakeLists.txt does not list after USES"
        for number, folder in included_folders(source, text, uses)
        if folder not in uses[own]
    ]
    if str(source) != CARRIES_TEAM and own not in ("team", "probe") and "team" not in uses[own]:
        found += [
            f"src/{source}:{number}: speaks of a team, which only the folders that use team may"
            for number, line in enumerate(text.splitlines(), 1)
            if TEAM_IN_CODE.search(line.partition("//")[0])
        ]
    return found


def list_findings(sources: Mapping[PurePosixPath, str], uses: Uses) -> list[str]:
    """The lists must name no more than is included, and must not lead round in a circle."""
    needed: dict[str, set[str]] = {folder: set() for folder in uses}
    for source, text in sources.items():
        needed.setdefault(folder_of(source), set()).update(used for _, used in included_folders(source, text, uses))
    found = [
        f"src/{folder}/CMakeLists.txt: lists {unused} after USES, but no file includes from it"
        for folder, listed in uses.items()
        for unused in sorted(listed - needed[folder])
    ]
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        found.append(f"src: these folders use each other: {', '.join(cycle.args[1])}")
    return found


def check(root: Path) -> bool:
    src = root / "src"
    uses = {str(file.parent.relative_to(src)): uses_in(file.read_text()) for file in src.glob("*/**/CMakeLists.txt")}
    sources = {PurePosixPath(file.relative_to(src)): file.read_text() for file in sorted(src.rglob("*.[ch]pp"))}
    found = [finding for source, text in sources.items() for finding in file_findings(source, text, uses)]
    found += list_findings(sources, uses)
    for finding in found:
        print(finding)
    return not found
