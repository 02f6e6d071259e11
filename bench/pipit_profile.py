"""Prints the calls that Pipit finds in the folder of an OTF2 archive, after its flat profile, and its version."""

import importlib
import importlib.metadata
import sys


def main() -> None:
    trace = importlib.import_module("pipit").Trace.from_otf2(sys.argv[1])
    trace.flat_profile()
    print((trace.events["Event Type"] == "Enter").sum(), importlib.metadata.version("pipit"))


if __name__ == "__main__":
    main()
