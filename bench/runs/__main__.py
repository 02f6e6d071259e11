"""Writes the simulated run of a seed as an OTF2 archive, and prints the truth about it as JSON."""

import argparse
import json
from pathlib import Path

from .archive import write_archive
from .scenarios import SCENARIOS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.runs", description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--scenario", choices=SCENARIOS, default="seeded")
    parser.add_argument("--true-clocks", action="store_true", help="leave out the skew and the drift")
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists; name a new folder")
    run = SCENARIOS[options.scenario](options.seed)
    write_archive(options.out, run.world, () if options.true_clocks else run.plan.clocks)
    print(json.dumps(run.truth(), default=str))


if __name__ == "__main__":
    main()
