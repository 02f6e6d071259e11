"""Looks for a secret in all that ranksight makes of an input."""

import json
import os
from pathlib import Path

from support import ranksight
from viewing import served


def all_that_is_made(trace, folder, times):
    """As bytes. An index is compressed, so it is also asked for what it holds at `times`."""
    folder.mkdir()
    index = folder / "run.rsight"
    commands = [["index", trace, "-o", index], ["report", trace, "--html", folder / "page.html"]]
    commands += [["export", trace, "--to", kind, "-o", folder / kind] for kind in ("chrome", "sqlite", "folded")]
    commands += [["export", index, "--to", "chrome", "-o", folder / "unpacked"]]
    for source in (trace, index):
        commands += [[command, source, "--format", "json"] for command in ("info", "profile", "report", "sites")]
        commands += [["stack", source, "--at", f"{time}ns", "--format", "json"] for time in times]
    texts = [done.stdout + done.stderr for done in (ranksight(*command) for command in commands)]
    with served(index) as client:
        texts += [json.dumps(client.get(route)) for route in ("run", "verdict", "overlay", "profile")]
        texts += [json.dumps(client.get("call", lane=0, at=time)) for time in times]
    files = [*folder.rglob("*"), *Path(os.environ["RANKSIGHT_CACHE"]).rglob("*")]
    return b"".join([*(text.encode() for text in texts), *(file.read_bytes() for file in files if file.is_file())])
