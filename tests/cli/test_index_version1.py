"""What every release must answer from the indexes of version 1. The fixtures' README tells what they hold."""

from support import FIXTURES, ask, ranksight, warnings

RUN = FIXTURES / "index" / "version1.rsight"
MS = 10**6


def times(*options):
    rows = ask("profile", RUN, *options)["rows"]
    return {row["name"]: (row["calls"], row["inclusive_ns"] / MS, row["exclusive_ns"] / MS) for row in rows}


def test_outline_and_warnings():
    info = ask("info", RUN)
    assert info.items() >= {"format": "slog2", "origin_ns": "0", "span_ns": 10_000 * MS, "calls": 2404}.items()
    assert [(lane["rank"], lane["thread"]) for lane in info["lanes"]] == [(0, 0), (0, 1), (1, 0)]
    assert warnings(info) == {"overlapping_states": 1, "clock_skew": 1}


def test_summaries_steps_and_overlaps():
    assert times() == {"solve": (2, 7000, 4800), "pack": (2402, 3700, 3700)}
    window = times("--from", 3.5, "--until", 4.5, "--clock", "raw")
    assert window == {"solve": (0, 1500, 750), "pack": (500, 1250, 1250)}


def test_clocks():
    for clock, begins in [("repaired", [750, 2000]), ("raw", [1000, 2000])]:
        found = ask("find", RUN, "--name", "solve", "--clock", clock)["occurrences"]
        assert [one["begin_ns"] / MS for one in found] == begins


def test_transfers():
    assert ask("matrix", RUN)["traffic"] == [{"from": 0, "to": 1, "messages": 1, "bytes": 2**33}]


def test_stacks_beside_annotations():
    lanes = ask("stack", RUN, "--at", "3.7512")["lanes"]
    assert [lane["stack"] for lane in lanes] == [["solve", "pack"], [], ["pack"]]


def test_tiles():
    frame = ask("frame", RUN, "--width", 500)

    def names_at(milliseconds):
        cell = (milliseconds * MS - frame["from_ns"]) // frame["cell_ns"]
        return [[*frame["names"], None][row["cells"][cell]] for row in frame["rows"]]

    assert names_at(700) == names_at(5800) == [None] * 3
    assert names_at(800) == ["solve", None, None]
    assert names_at(2900) == ["solve", "pack", "solve"]
    assert names_at(3500) == ["solve", None, "pack"]


def test_time_tree(tmp_path):
    listing = ranksight("windows", RUN, "--out-dir", tmp_path).stdout
    assert listing.startswith("# TimeWindow = TimeBBox(0.0,10.0) @ dmax = 0\n")


def test_sites_and_allocations():
    [row] = ask("sites", RUN.with_name("version1_heap.rsight"))["rows"]
    assert [row[key] for key in ("file", "line", "count", "total", "min", "max")] == ["grid.c", 12, 2, 704, 64, 640]
