"""A cache folder that several users can write to."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from other_user import OTHER, as_other, common_folder
from simulated import chrome_job
from support import ask, ranksight


def entry_of(trace):
    return Path(ask("index", trace)["file"])


def test_an_entry_is_private_whatever_the_umask(tmp_path):
    earlier = os.umask(0)
    try:
        entry = entry_of(chrome_job(tmp_path, [[("work", 0, 5)]]))
    finally:
        os.umask(earlier)
    assert stat.S_IMODE(entry.stat().st_mode) == 0o600
    entry.chmod(0o666)
    assert stat.S_IMODE(entry_of(tmp_path).stat().st_mode) == 0o600


def test_two_users_keep_their_own_entries_of_one_trace():
    with common_folder() as folder:
        trace, cache = chrome_job(folder, [[("work", 0, 5)]]) / "rank0.json", ["--cache", folder / "cache"]
        trace.chmod(0o644)

        def other(*arguments):
            return json.loads(as_other(folder / "ranksight", *arguments, *cache, "--format", "json").stdout)

        ours, theirs = ask("index", trace, *cache)["file"], other("index", trace)["file"]
        assert [entry["file"] for entry in ask("cache", "list", *cache)["entries"]] == [ours]
        assert [entry["file"] for entry in other("cache", "clear")["entries"]] == [theirs]
        assert list((folder / "cache").iterdir()) == [Path(ours)]


@pytest.mark.parametrize("planted", ["file", "link", "pipe", "folder"])
def test_what_has_an_entrys_name_is_neither_used_nor_in_the_way(tmp_path, planted):
    trace = chrome_job(tmp_path, [[("work", 0, 5)]]) / "rank0.json"
    name = entry_of(trace)
    copy = Path(shutil.move(name, tmp_path / "copy"))
    if planted == "file" and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    {"file": lambda: os.chown(shutil.copy(copy, name), OTHER, OTHER), "link": lambda: name.symlink_to(copy),
     "pipe": lambda: os.mkfifo(name), "folder": name.mkdir}[planted]()
    there = name.lstat().st_ino
    own = entry_of(trace)
    inode = own.stat().st_ino
    assert own != name and entry_of(trace).stat().st_ino == inode
    ranksight("cache", "clear")
    assert list(name.parent.iterdir()) == [name] and name.lstat().st_ino == there
