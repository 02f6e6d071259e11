"""Records programs as a user would."""

import collections
import contextlib
import sqlite3

import pytest
from building import call, mpis
from support import BUILD, ask, ranksight

each_mpi = pytest.mark.parametrize("mpi", mpis(), ids=lambda mpi: mpi.family)

RANKSIGHT = BUILD / "bin" / "ranksight"
RECORD = [RANKSIGHT, "record", "-o", "run", "--"]


def recorded(folder, mpi, ranks, *command, flags=(), **options):
    return call(RANKSIGHT, "record", "-o", "run", *flags, "--", *mpi.launch(ranks), *command, cwd=folder, **options)


def traffic(run):
    return {(flow["from"], flow["to"]): (flow["messages"], flow["bytes"]) for flow in ask("matrix", run)["traffic"]}


def calls(run):
    return {row["name"]: row["calls"] for row in ask("profile", run)["rows"] if row["calls"]}


Row = collections.namedtuple("Row", "rank function operation peer bytes begin end line")
Call = collections.namedtuple("Call", "rank function begin end")


def timeline(run):
    """The transfers and the calls, each in the order of their lanes."""
    path = run.with_suffix(".sqlite")
    ranksight("export", run, "--to", "sqlite", "-o", path)
    source = ("AS t JOIN lanes ON lanes.id = t.lane JOIN functions AS f ON f.id = t.function WHERE NOT estimated "
              "ORDER BY t.rowid")
    with contextlib.closing(sqlite3.connect(path)) as database:
        rows = database.execute(f"SELECT rank, f.name, operation, peer, bytes, begin_ns, end_ns, line "
                                f"FROM transfers {source}").fetchall()
        spans = database.execute(f"SELECT rank, f.name, begin_ns, end_ns FROM calls {source}").fetchall()
    return [Row(*row) for row in rows], [Call(*span) for span in spans]


def expect_all_matched(run):
    report = ask("report", run)
    assert not report["warnings"] and not [note for note in report["notes"] if "message" in note]


def mpi_of(family):
    for mpi in mpis():
        if mpi.family == family:
            return mpi
    pytest.skip(f"there is no {family}")
