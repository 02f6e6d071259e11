"""GASNet inputs through ranksight."""

import re
from collections import Counter

from support import EXAMPLES, FIXTURES, ask, rows_by_name, warnings

DATA = FIXTURES / "gasnet"
STENCIL = EXAMPLES / "gasnet_stencil"
MAGIC = "(U) GASNET_TRACE_MAGIC: I am thread 0 of 2, on node 0 of 2, in job <UPC:j>"


def ask_of(lines, *arguments):
    return ask(*arguments, "-", stdin="".join(line + "\n" for line in lines).encode())


def totals(document):
    return sorted((row["file"], row["line"], row["type"], row["total"]) for row in document["rows"])


def test_traffic_is_what_the_lines_say():
    wanted = Counter()
    text = "".join(path.read_text() for path in STENCIL.glob("trace-?"))
    for node, kind, size, peer in re.findall(r"(?m)^(\d+) .* \(([GP])\) \w+: sz = +(\d+),  node = (\d+)", text):
        wanted[(int(peer), int(node)) if kind == "G" else (int(node), int(peer))] += int(size)
    traffic = ask("matrix", "--internal", STENCIL)["traffic"]
    assert {(pair["from"], pair["to"]): pair["bytes"] for pair in traffic} == wanted


def test_barriers_are_states():
    document = ask("profile", DATA / "d03_single_phase")
    assert rows_by_name(document)["BARRIER"]["inclusive_ns"] == 500_000
    assert warnings(ask("profile", STENCIL)) == {}


def test_lanes():
    lines = [
        "1> Program ./a (pid=7) starting on hopper at: noon",
        "1(ff) 0.000002s> (S) TRY_SYNCNB",
        "0(bb) 0.000001s> (S) TRY_SYNCNB",
        f"0(cc) 0.000009s> {MAGIC}",
    ]
    info = ask_of(lines, "info")
    assert [(lane["rank"], lane["thread"], lane["name"]) for lane in info["lanes"]] == [
        (0, 0, "0(cc)"),
        (0, 2, "0(bb)"),
        (1, 3, "1(ff)"),
    ]
    assert (info["lanes"][2]["host"], info["span_ns"]) == ("hopper", 8000)


def test_start_up_ends_at_each_nodes_own_magic_line():
    lines = [f"0 0.000001s> {MAGIC}", "0 0.000002s> (P) PUT: sz = 8", "1 0.000002s> (P) PUT: sz = 16"]
    assert totals(ask_of(lines, "sites")) == [("UNKNOWN", 0, "GLOBAL", 8)]
    assert ("_STARTUP", 0, "GLOBAL", 16) in totals(ask_of(lines, "sites", "--internal"))


def test_torn_lines_other_teams_and_the_mask_are_reported():
    put = "0 0.000002s> [a.c:5] (P) PUT: sz = "
    document = ask_of(["0> GASNET_TRACEMASK: GPB", put + "8,  peer = TM3:1", put + "   = TM0:4"], "sites")
    assert totals(document) == [("a.c", 5, "GLOBAL", 8)]
    assert warnings(document) == {"damaged_record": 1, "unknown_peer": 1, "no_source_lines": 1}


def test_allocations():
    assert [(row["file"], row["total"]) for row in ask("sites", DATA / "d16_mem_star")["rows"]] == [
        ("b.c", 200),
        ("a.c", 100),
    ]
    assert not any("/gasnet_" in row["file"] for row in ask("sites", STENCIL / "mem-%")["rows"])
    assert any("/gasnet_" in row["file"] for row in ask("sites", "--internal", STENCIL / "mem-%")["rows"])
