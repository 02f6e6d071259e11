"""Runs libFuzzer on each reader, starting from small samples. A finding is left in the build folder."""

import argparse
import gzip
import runpy
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT.parent / "shared" / "formats"
FIXTURES = ROOT / "tests" / "fixtures"
FILE_SEPARATOR = b"\n--next file--\n"
LARGEST_INPUT = 24_000

# Below the samples and the fixtures. A folder is a job of several files.
SEEDS: dict[str, list[str]] = {
    "chrome": ["chrome/edge/*"],
    "clog2": ["*/**/*.clog2", "mpe/*.clog2.gz"],
    "flight_recorder": [],
    "gasnet": ["gasnet/d[01]*", "gasnet/titanium-0"],
    "hpctoolkit": ["hpctoolkit/*/"],
    "mpigraph": ["mpigraph/cases/*.out", "mpigraph/real/*.out"],
    "nsight": [],
    "paraver": ["paraver/*/"],
    "perfetto": [],
    "ranksight": ["recording/*/"],
    "rocprof": [],
    "slog2": ["*/**/*.slog2", "mpe/*.slog2.gz"],
}


def content(path: Path) -> bytes:
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if file.is_file() and file.name != "expected.json"]
        return FILE_SEPARATOR.join(map(content, files))
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def tiny_databases() -> Iterator[bytes]:
    """Real legacy databases are too large to be seeds, so the tests' own are added."""
    writer = runpy.run_path(str(ROOT / "tests" / "cli" / "hpctoolkit_writer.py"))
    for name, options in (("write_v4", {}), ("write_legacy", {}), ("write_legacy", {"merged": False})):
        with tempfile.TemporaryDirectory() as folder:
            writer[name](Path(folder) / "database", **options)
            yield content(Path(folder) / "database")


def tiny_profiles(reader: str) -> Iterator[bytes]:
    """The same holds for the files of GPU profilers."""
    writer = runpy.run_path(str(ROOT / "tests" / "cli" / f"{reader}_writer.py"))
    for example in writer["EXAMPLES"]:
        with tempfile.TemporaryDirectory() as folder:
            yield content(example(Path(folder) / "profile"))


def unsealed(recording: bytes) -> bytes:
    """As a killed process leaves it: with no checksums, which would turn every mutation away at once."""
    blocks = b""
    while len(recording) > 24:
        size, used = struct.unpack_from("<II", recording, 12)
        blocks += recording[:12] + struct.pack("<IQ", used, 0) + recording[24:used]
        recording = recording[size:]
    return blocks


def seeds(reader: str) -> Iterator[bytes]:
    if reader == "hpctoolkit":
        yield from tiny_databases()
    if reader in ("flight_recorder", "nsight", "perfetto", "rocprof"):
        yield from tiny_profiles(reader)
    if reader == "ranksight":
        for run in ("version2", "paused"):
            files = sorted((FIXTURES / "recording" / run).iterdir())
            yield FILE_SEPARATOR.join(unsealed(file.read_bytes()) for file in files)
    for folder in (SAMPLES, FIXTURES):
        for pattern in SEEDS[reader]:
            yield from map(content, sorted(folder.glob(pattern)))


def fuzz(reader: str, build: Path, seconds: int) -> bool:
    corpus = build / "corpus" / reader
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(reader)):
        (corpus / f"seed-{number}").write_bytes(seed[:LARGEST_INPUT])
    options = [f"-max_total_time={seconds}", f"-max_len={LARGEST_INPUT}", "-timeout=20", "-verbosity=0"]
    options += ["-print_final_stats=1", f"-artifact_prefix={build}/{reader}-"]
    print(f"fuzz: {reader}", flush=True)
    return subprocess.run([build / "bin" / f"fuzz_{reader}", *options, corpus]).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.fuzz", description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(SEEDS)} (default: all)")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=600, help="for each reader (default: %(default)s)")
    arguments = parser.parse_args()
    results = [fuzz(reader, arguments.build, arguments.seconds) for reader in arguments.readers or SEEDS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
