"""Small fabric tests whose every value is known."""

import sys

from support import ROOT

sys.path.insert(0, str(ROOT))
from bench.fabrics import Fault, mpigraph_text, torus_fabric  # noqa: E402

__all__ = ["Fault", "SEND", "mpigraph_text", "plain", "saved", "torus_fabric"]

SEND = [[0, 120, 130], [210, 0, 230], [310, 320, 0]]


def plain(hosts=("node1", "node2", "node3"), **options):
    return mpigraph_text(hosts, SEND, **options)


def saved(folder, text, name="test.out"):
    (folder / name).write_bytes(text.encode())
    return folder / name
