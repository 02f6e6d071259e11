"""The files that are checked."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def project_files(folders: list[str]) -> list[Path]:
    """What git tracks or would add, relative to the root. Each of `folders` is below the root or below src."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.split("\0")
    files = sorted({Path(name) for name in names if (ROOT / name).is_file()})
    if not folders:
        return files
    chosen: set[Path] = set()
    for folder in folders:
        inside = {file for file in files if file.is_relative_to(folder) or file.is_relative_to(Path("src", folder))}
        if not inside:
            raise SystemExit(f"lint: there are no files in {folder} or src/{folder}.")
        chosen |= inside
    return sorted(chosen)


def with_suffix(files: list[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]
