"""For tests that need a second user, which only root can be."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import BUILD

OTHER = 65534


def as_other(*command, status=0):
    done = subprocess.run(list(map(str, command)), user=OTHER, group=OTHER, extra_groups=[], cwd="/",
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def common_folder():
    """One that both users can enter, with a copy of ranksight and a cache folder like /tmp."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "cache").mkdir()
        (folder / "cache").chmod(0o1777)
        shutil.copy(BUILD / "bin" / "ranksight", folder)
        yield folder


@contextmanager
def acting_as_other():
    """The files and sockets that this process makes meanwhile are the other user's."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    os.seteuid(OTHER)
    try:
        yield
    finally:
        os.seteuid(0)
