"""Times ranksight beside its baselines, and prints a Markdown table. Fails on a wrong answer or a missed target."""

import argparse
import importlib
import os
import pkgutil
import sys
from pathlib import Path

from . import suites
from .harness import ROOT, Bench
from .measure import BenchError
from .table import Row, markdown

# The targets are stated for this many.
CORES = 2


def main() -> int:
    known = sorted(module.name for module in pkgutil.iter_modules(suites.__path__))
    parser = argparse.ArgumentParser(prog="python3 -m bench.run", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(known)} (default: all but *_huge)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="has the generators and baselines")
    parser.add_argument("--scale", type=float, default=1, help="of the inputs' sizes; targets count only at 1")
    parser.add_argument("--runs", type=int, default=5, help="of each program (default: %(default)s)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.suites if name not in known]:
        parser.error(f"there is no suite {unknown[0]}; choose from {', '.join(known)}")
    if arguments.scale <= 0 or arguments.runs < 1:
        parser.error("--scale and --runs must be above 0")

    cores = sorted(os.sched_getaffinity(0))[:CORES]
    os.sched_setaffinity(0, cores)
    data = Path(os.environ.get("RANKSIGHT_BENCH_DATA") or arguments.build / "bench-data")
    bench = Bench(arguments.build, arguments.shared, data, arguments.scale, arguments.runs)

    rows: list[Row] = []
    failed = False
    for name in arguments.suites or [name for name in known if not name.endswith("_huge")]:
        print(f"bench: suite {name}", file=sys.stderr)
        try:
            rows.extend(importlib.import_module(f"{suites.__name__}.{name}").run(bench))
        except (BenchError, OSError) as error:
            print(f"bench: suite {name} stopped: {error}", file=sys.stderr)
            failed = True

    print(markdown(rows))
    print(f"\nMedian times and highest peak of {bench.runs} runs on {len(cores)} cores, with a warm page cache.")
    if bench.scale != 1:
        print(f"Inputs are at {bench.scale:g} of their size, so the targets do not apply.")
    missed = bench.scale == 1 and not all(row.met for row in rows)
    return 1 if failed or missed else 0


if __name__ == "__main__":
    sys.exit(main())
