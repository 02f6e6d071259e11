"""Frees an installed tree from the toolchain that built it."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from .licences import Package, installed_packages
from .toolchain import OLDEST_GLIBC, Toolchain

BUNDLED = Path("lib/ranksight/bundled")
OF_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)\.so|ld-linux).*")

# A process can have only one of each of these.
KEEP_THEIR_NAMES = ("libstdc++.so.6", "libgcc_s.so.1")


def elf_files(tree: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink() and is_elf(path))


def needed_by(toolchain: Toolchain, file: Path) -> list[str]:
    return [name for name in toolchain.run("patchelf", "--print-needed", file).split() if not OF_GLIBC.match(name)]


def bundled_name(name: str) -> str:
    """So that a site's MPI, which may use a library of the same name, gets the site's version."""
    return name if name in KEEP_THEIR_NAMES else name.replace(".so", "-ranksight.so", 1)


def seal_timers(toolchain: Toolchain, library: Path) -> None:
    """Gives a static library a hidden C++ library of its own, and makes the shared one anew from it."""
    with tempfile.TemporaryDirectory() as folder:
        whole = Path(folder, "ranksight.o")
        toolchain.run("gcc", "-r", "-nostdlib", "-Wl,--force-group-allocation,--whole-archive", library,
                      "-Wl,--no-whole-archive", "-l:libstdc++.a", "-o", whole)
        # Unique symbols can be hidden only once they are weak. Of MPI's, each family lacks some of the other's.
        unique = re.findall(r"^(\S+) u ", toolchain.run("nm", "--portability", whole), re.MULTILINE)
        weak = [*unique, "ompi_*", "MPI_Comm_?2?"]
        toolchain.run("objcopy", "--wildcard", *(f"--weaken-symbol={name}" for name in weak), whole)
        toolchain.run("objcopy", "--wildcard", "-G", "ranksight_*", "-G", "__ranksight_MOD_*", "--strip-debug", whole)
        library.unlink()
        toolchain.run("ar", "rcsD", library, whole)
        shared = library.with_suffix(".so.0")
        toolchain.run("gcc", "-shared", "-s", "-static-libgcc", f"-Wl,--gc-sections,-soname,{shared.name}", whole,
                      "-lm", "-ldl", "-lpthread", "-o", shared)


def bundle_libraries(toolchain: Toolchain, tree: Path) -> dict[str, Package]:
    """Returns where each comes from."""
    packages = installed_packages(toolchain)
    used: dict[str, Package] = {}
    (tree / BUNDLED).mkdir()
    pending = elf_files(tree)
    while pending:
        file = pending.pop()
        names = needed_by(toolchain, file)
        if names and file.parent in (tree / "lib", tree / "lib/ranksight"):
            raise SystemExit(f"package: {file.name} runs inside users' jobs, so it must not need {names[0]}.")
        for name in names:
            copy = tree / BUNDLED / bundled_name(name)
            toolchain.run("patchelf", "--replace-needed", name, copy.name, file)
            if copy.exists():
                continue
            # As it was downloaded: the installed one has the toolchain's path in it.
            real = str((toolchain.prefix / "lib" / name).resolve().relative_to(toolchain.prefix.resolve()))
            (package,) = (one for one in packages if real in one.files)
            used[copy.name] = package
            shutil.copy(package.unpacked / real, copy)
            toolchain.run("strip", "--strip-unneeded", copy)
            toolchain.run("patchelf", "--set-soname", copy.name, copy)
            pending.append(copy)
        toolchain.run("patchelf", "--set-rpath", "", file)  # or the text of the old one would stay
        toolchain.run("patchelf", "--remove-rpath", file)
        if names:
            # Unlike a RUNPATH, an RPATH comes before whatever modules put in LD_LIBRARY_PATH.
            place = os.path.relpath(tree / BUNDLED, file.parent)
            toolchain.run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{place}", file)
    return used


def check_glibc(toolchain: Toolchain, tree: Path) -> None:
    for file in elf_files(tree):
        for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", toolchain.run("readelf", "--version-info", file)):
            if (int(major), int(minor)) > OLDEST_GLIBC:
                raise SystemExit(f"package: {file.name} needs glibc {major}.{minor}.")
