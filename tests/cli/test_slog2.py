"""SLOG-2 and CLOG-2 logs: small ones written here, and some that MPE wrote."""

import gzip
import math
import struct

import pytest
from support import FIXTURES, ask, ranksight, rows_by_name, warnings

EVENT, STATE, ARROW = range(3)
CATEGORIES = [(1, "  solve ", STATE), (2, "pack", STATE), (3, "mark", EVENT), (7, "message", ARROW)]
WORLD = (["world_rank", "thread"], [(10, 1, 0), (20, 0, 0), (30, 0, 0), (40, 0, 1)])


def text(value):
    data = value if isinstance(value, bytes) else value.encode()
    return struct.pack(">h", len(data)) + data


def listed(items, count=">i"):
    return struct.pack(count, len(items)) + b"".join(items)


def primitive(category, *vertices, info=b""):
    return struct.pack(">i", category) + text(info) + listed([struct.pack(">di", *v) for v in vertices], ">h")


def state(category, begin, end, line):
    return b"\0" + primitive(category, (begin, line), (end, line))


def slog2(nodes, version=6, line_map=WORLD, window=(0, 10)):
    """`nodes` are (items, indexes of children), the root last. Every child has a preview."""
    weight = bytes([0, 0, 8, 8, 8, 12, 20][version])
    preview = primitive(-3, (0, 10), (1, 10)) + bytes(24) + (listed([weight]) if weight else b"")
    data, heads = b"", []
    for items, children in nodes:
        body = listed([]) + listed(items) + listed([heads[c] + listed([]) + listed([preview]) for c in children])
        heads.append(struct.pack(">ddhiqi", *window, len(children), 0, 108 + len(data), 34 + len(body)))
        data += heads[-1] + body
    info = listed([text("msg_tag="), text(", msg_size=")], ">h") + text("dl") + text("") + bytes(16 * (version == 6))
    categories = listed([struct.pack(">i", i) + text(n) + struct.pack(">i6x", t) + info for i, n, t in CATEGORIES])
    columns, rows = line_map
    rows = [struct.pack(f">{len(row)}i", *row) for row in rows]
    maps = listed([text("View") + listed([text(column) for column in columns]) + listed(rows) + text("")])
    at = 108 + len(data)
    pointers = struct.pack(">12xqi12xqi", at, len(categories), at + len(categories), len(maps)) + heads[-1][22:]
    return text(f"SLOG 2.0.{version}") + pointers + bytes(36) + data + categories + maps


COMPOSITE = b"\1" + struct.pack(">i", 9) + text("") + listed([state(2, t, t + 1, 30)[1:] for t in (5, 7)], ">h")
MESSAGE = b"\0" + primitive(7, (2, 20), (1.5, 10), info=struct.pack(">iq", 5, 2**33))
TREE = [
    ([state(2, 1, 2, 10), MESSAGE, b"\0" + primitive(3, (3, 40))], []),
    ([COMPOSITE], []),
    ([state(1, 1, 9, 20)], [0, 1]),
]


def record(time, kind, body=b"", rank=0, communicator=0):
    return struct.pack(">diiii", time, communicator, rank, 0, kind) + body


def event(time, number, **line):
    return record(time, 5, struct.pack(">i4x", number), **line)


def definition(name, begin, end):
    return record(0, 2, struct.pack(">iii4x24s32s40x", 0, begin, end, b"red", name.encode()))


def clog2(blocks, version="02.44", big="TRUE"):
    preamble = (
        f"CLOG-{version} is_big_endian= {big} block_size= 512 max_comm_world_size= 2 max_thread_count= 1 "
        f"known_eventID_start= 0 user_eventID_start= 600 user_solo_eventID_start= 5000 "
        f"commtable_fptr= {len(blocks)} 512 1024"
    )
    ends = [record(0, 1)] * (len(blocks) - 1) + [record(0, 0)]
    body = b"".join((b"".join(block) + end).ljust(512, b"\0") for block, end in zip(blocks, ends))
    return preamble.replace(" ", "\0").encode().ljust(1024, b"\0") + body


def sample(name):
    return gzip.decompress((FIXTURES / "mpe" / f"{name}.gz").read_bytes())


@pytest.fixture
def saved(tmp_path):
    def save(data, name="log"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def seconds(document):
    """Calls, inclusive and exclusive seconds by name."""
    rows = rows_by_name(document).items()
    return {name: (row["calls"], row["inclusive_ns"] / 1e9, row["exclusive_ns"] / 1e9) for name, row in rows}


def raw(command, path):
    return ask(command, path, "--clock", "raw")


def traffic(path):
    return [(row["from"], row["to"], row["messages"], row["bytes"]) for row in raw("matrix", path)["traffic"]]


@pytest.mark.parametrize("version", range(7))
def test_every_version_counts_parts_and_no_previews(saved, version):
    path = saved(slog2(TREE, version))
    profile = raw("profile", path)
    assert seconds(profile) == {"solve": (1, 8, 6), "pack": (3, 3, 3)}
    assert not warnings(profile)
    assert traffic(path) == [(0, 1, 1, 2**33)]


def test_lines_of_a_thread_are_one_lane_and_the_window_is_the_span(saved):
    info = raw("info", saved(slog2(TREE, window=(-1, 10))))
    assert [(lane["rank"], lane["thread"]) for lane in info["lanes"]] == [(0, 0), (0, 1), (1, 0)]
    assert (info["format"], info["origin_ns"], info["span_ns"]) == ("slog2", "-1000000000", 11 * 10**9)


def test_lines_are_ranks_without_a_useful_map(saved):
    path = saved(slog2(TREE, line_map=(["LineID"], [(line, line) for line in (40, 30, 20, 10)])))
    assert raw("info", path)["ranks"] == 4
    assert traffic(path) == [(1, 0, 1, 2**33)]


@pytest.mark.parametrize("time", [math.nan, math.inf, -1e10])
def test_an_impossible_time_is_a_damaged_record(saved, time):
    profile = raw("profile", saved(slog2([([state(1, 1, time, 10), state(1, 2, 3, 10)], [])])))
    assert (seconds(profile), warnings(profile)) == ({"solve": (1, 1, 1)}, {"damaged_record": 1})


def test_the_children_of_a_damaged_node_are_found(saved):
    profile = raw("profile", saved(slog2([*TREE[:2], ([state(1, 1, 9, 20), b"\7"], [0, 1])])))
    assert (seconds(profile), warnings(profile)) == ({"pack": (3, 3, 3)}, {"damaged_node": 1})


def test_a_cut_slog2_keeps_all_before_the_cut(saved):
    data = slog2(TREE)
    profile = raw("profile", saved(data[: data.index(COMPOSITE) + len(COMPOSITE) - 1]))
    assert seconds(profile) == {"category 2": (2, 2, 2)}
    assert warnings(profile) == {"cut_file": 1, "unnamed_category": 3, "unmapped_line": 4}


def cyclic():
    data = slog2(TREE)
    first_leaf, root = data[130:142], data[60:72]
    return data[:142] + data[142:].replace(first_leaf, root)


@pytest.mark.parametrize(
    "data, cause",
    [
        (cyclic(), "cycle"),
        (slog2([TREE[0], ([], [0, 0])]), "twice"),
        (slog2(TREE).replace(b"2.0.6", b"2.0.7"), "SLOG 2.0.7"),
        (slog2(TREE)[:50], "header"),
        (clog2([[]], version="02.43"), "CLOG-02.43"),
        (clog2([[]], big="FALSE"), "little-endian"),
        (clog2([[]]).replace(b"\x00512", b"\x00-12", 1), "block_size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(saved, data, cause):
    message = ranksight("profile", saved(data, "input.bin"), status=1).stderr.partition("input.bin")[2]
    assert cause in message


def test_two_logs_are_not_one_job(saved):
    logs = saved(slog2(TREE), "a"), FIXTURES / "mpe" / "threads.slog2.gz"
    assert "Name one" in ranksight("info", *logs, status=1).stderr


@pytest.mark.parametrize("name", ["subcomm", "threads"])
def test_a_log_and_its_conversion_agree(name):
    log, converted = (FIXTURES / "mpe" / f"{name}.{suffix}.gz" for suffix in ("clog2", "slog2"))
    assert raw("profile", log)["rows"] == raw("profile", converted)["rows"] != []
    assert [row[:3] for row in traffic(log)] == [row[:3] for row in traffic(converted)]


def test_peers_on_a_split_communicator_are_world_ranks(saved):
    pairs = {row[:2] for row in traffic(saved(sample("subcomm.clog2")))}
    assert {(0, 4), (4, 2), (2, 0), (1, 5), (5, 3), (3, 1)} <= pairs


def test_a_message_received_before_it_is_sent_keeps_its_size(saved):
    rows = traffic(saved(sample("ring.clog2")))
    assert len(rows) == 4
    assert len({row[2:] for row in rows}) == 1


def test_a_state_nests_in_itself(saved):
    events = [event(1, 600), event(2, 600), event(3, 601), event(5, 601), event(6, 600), event(7, 601, rank=1)]
    profile = raw("profile", saved(clog2([[*events, definition("recurse", 600, 601)]])))
    assert seconds(profile) == {"recurse": (2, 4, 4)}
    assert warnings(profile) == {"unclosed_state": 1, "end_without_begin": 1}


def test_states_with_equal_times_nest_as_they_began(saved):
    events = [event(1, 602), event(1, 600), event(2, 601), event(2, 603)]
    profile = raw("profile", saved(clog2([[*events, definition("inner", 600, 601), definition("outer", 602, 603)]])))
    assert seconds(profile) == {"outer": (1, 1, 0), "inner": (1, 1, 1)}


@pytest.mark.parametrize("place", range(8))
def test_a_definition_counts_wherever_it_stands(saved, place):
    blocks = [[event(time, 1), event(time + 0.5, 2)] for time in range(8)]
    blocks[place].append(definition("odd pair", 1, 2))
    profile = raw("profile", saved(clog2(blocks)))
    assert (seconds(profile), warnings(profile)) == ({"odd pair": (8, 4, 4)}, {})


def test_a_state_that_is_never_described_is_numbered(saved):
    profile = raw("profile", saved(sample("undeclared.clog2")))
    assert warnings(profile) == {"unnamed_category": 1}
    assert sum(name.startswith("state ") for name in rows_by_name(profile)) == 1


def test_a_cut_clog2_keeps_its_partial_block(saved):
    data = clog2([[event(1, 600), event(2, 601)], [event(3, 600), event(5, 601), definition("lost", 600, 601)]])
    profile = raw("profile", saved(data[: 1024 + 512 + 70]))
    assert (seconds(profile), warnings(profile)) == ({"state 600": (2, 3, 3)}, {"cut_file": 1, "unnamed_category": 1})


@pytest.mark.parametrize("damage", [record(0, 99), bytes(24)], ids=["unknown type", "zeros"])
def test_reading_goes_on_after_a_damaged_block(saved, damage):
    blocks = [[damage, event(1, 600)], [event(3, 600), event(5, 601), definition("kept", 600, 601)]]
    profile = raw("profile", saved(clog2(blocks)))
    assert (seconds(profile), warnings(profile)) == ({"kept": (1, 2, 2)}, {"damaged_block": 1})
