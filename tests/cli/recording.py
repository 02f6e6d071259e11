"""Records programs as a user would."""

import pytest
from building import call, mpis
from support import BUILD, ask

each_mpi = pytest.mark.parametrize("mpi", mpis(), ids=lambda mpi: mpi.family)

RANKSIGHT = BUILD / "bin" / "ranksight"
RECORD = [RANKSIGHT, "record", "-o", "run", "--"]


def recorded(folder, mpi, ranks, *command, flags=(), **options):
    return call(RANKSIGHT, "record", "-o", "run", *flags, "--", *mpi.launch(ranks), *command, cwd=folder, **options)


def traffic(run):
    return {(flow["from"], flow["to"]): (flow["messages"], flow["bytes"]) for flow in ask("matrix", run)["traffic"]}


def calls(run):
    return {row["name"]: row["calls"] for row in ask("profile", run)["rows"]}


def expect_all_matched(run):
    report = ask("report", run)
    assert not report["warnings"] and not [note for note in report["notes"] if "message" in note]


def mpi_of(family):
    for mpi in mpis():
        if mpi.family == family:
            return mpi
    pytest.skip(f"there is no {family}")
