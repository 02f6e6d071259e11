"""What the tests of the GPU profilers' formats ask alike."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from secrecy import all_that_is_made
from support import ask, ranksight, rows_by_name
from viewing import served

SECRET = "hf_MadeUpToken0123456789"


def lanes_of(*inputs):
    return [(lane["rank"], lane["name"]) for lane in ask("info", *inputs)["lanes"]]


def sums_of(*inputs, **options):
    """Calls and inclusive time by name."""
    rows = rows_by_name(ask("profile", *inputs, **options))
    return {name: (row["calls"], row["inclusive_ns"]) for name, row in rows.items()}


def transfers_of(path, *operations):
    """The operation, function and bytes of each, sorted."""
    output = Path(os.environ["RANKSIGHT_CACHE"]) / "transfers.db"
    ranksight("export", path, "--to", "sqlite", "-o", output)
    with closing(sqlite3.connect(output)) as database:
        rows = database.execute("SELECT operation, name, bytes FROM transfers JOIN functions ON function = id")
        return sorted(row for row in rows if row[0] in operations)


def notes_of(path):
    """The kind and name of each that the viewer has for the first lane."""
    with served(path) as client:
        return sorted((note["kind"], note["name"]) for note in client.get("nesting", lane=0)["notes"])


def check_that_index_and_jobs_change_nothing(path, folder):
    index = folder / "run.rsight"
    ranksight("index", path, "-o", index)
    for command in (["info"], ["profile", "--tree"], ["matrix"], ["frame", "--width", "50"], ["report"]):
        alone = ask(*command, path, "--jobs", "1", "--cache", folder / "one")
        assert ask(*command, path, "--jobs", "3", "--cache", folder / "three") == alone
        assert str(ask(*command, index)).replace(str(index), str(path)) == str(alone)


def check_that_secret_stays_in(path, folder):
    assert SECRET.encode() in path.read_bytes()
    assert SECRET.encode() not in all_that_is_made(path, folder, [300])
