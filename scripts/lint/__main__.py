"""Runs every static check, and fails if any of them has a finding."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import layers, tidy
from .project import ROOT, project_files, with_suffix

CLANG_FORMAT = "clang-format-19"


def accepts(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *map(str, files)], cwd=ROOT).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.lint", description=__doc__)
    parser.add_argument("folders", nargs="*", help="below the root or below src, as in read/otf2 (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "lint", help="a build folder for lint alone")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--format", action="store_true", help="only format the C and C++ files, in place")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    files = project_files(arguments.folders)
    cpp = with_suffix(files, ".cpp", ".hpp", ".c", ".h")
    if arguments.format:
        return 0 if accepts([CLANG_FORMAT, "-i"], cpp) else 1
    python = with_suffix(files, ".py")
    # The recipes in packaging can be imported only inside Spack.
    typed = [file for file in python if file.parts[0] != "tests" and "spack_repo" not in file.parts]
    shell = [file for file in files if file.suffix in (".sh", ".sbatch") or file == Path(".ci/run")]

    checks: dict[str, Callable[[], bool]] = {
        "clang-format": lambda: accepts([CLANG_FORMAT, "--dry-run", "--Werror"], cpp),
        "layers": lambda: layers.check(ROOT),
        "flake8": lambda: accepts(["flake8"], python),
        "mypy": lambda: accepts(["mypy", "--strict", "--explicit-package-bases", f"--cache-dir={build}/mypy"], typed),
        "shellcheck": lambda: accepts(["shellcheck"], shell),
        "clang-tidy": lambda: tidy.check(cpp, build, arguments.jobs),
    }
    failed = []
    for name, check in checks.items():
        print(f"lint: {name}", flush=True)
        if not check():
            failed.append(name)
    print(f"lint: findings from {', '.join(failed)}" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as missing:
        sys.exit(f"lint: {missing.filename} was not found. scripts/packages.txt lists what lint needs.")
