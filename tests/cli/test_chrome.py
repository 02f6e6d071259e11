"""Chrome trace-event JSON in the shapes that tools and accidents give it."""

import gzip
import json

import pytest
from support import ask, ranksight, warnings


def call(name, ts, dur, pid=1, tid=1, **more):
    return {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, **more}


def mark(ph, ts, tid=1, **more):
    return {"ph": ph, "pid": 1, "tid": tid, "ts": ts, **more}


def document(events, before=None, after=None):
    return json.dumps({**(before or {}), "traceEvents": events, **(after or {})})


def saved(folder, text, name="trace"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def profile(path, *options, **more):
    """Calls, inclusive and exclusive microseconds by name, and the warnings."""
    answer = ask("profile", path, *options, **more)
    rows = {row["name"]: (row["calls"], row["inclusive_ns"] / 1000, row["exclusive_ns"] / 1000)
            for row in answer["rows"]}
    return rows, warnings(answer)


def lanes(path, *fields):
    return [tuple(lane[field] for field in fields) for lane in ask("info", path)["lanes"]]


EVENTS = [call("inner", 10, 30, args={"ts": 9, "name": '}],"ph":"X"'}), call("outer", 0, 100)]
INNER, OUTER = map(json.dumps, EVENTS)
ROWS = {"outer": (1, 100, 70), "inner": (1, 30, 30)}
DECOYS = {"notes": {"traceEvents": [call("decoy", 0, 1)] * 3}}

LAYOUTS = {
    "object": document(EVENTS),
    "bare array": json.dumps(EVENTS),
    "pretty": json.dumps({"traceEvents": EVENTS}, indent="\t", sort_keys=True, separators=(" ,", " : ")),
    "byte-order mark and CRLF": "\ufeff\r\n" + json.dumps(EVENTS, indent=1).replace("\n", "\r\n"),
    "never closed": f"[{INNER},\n{OUTER},\n",
    "empty events and spare commas": f"[{{}},{INNER},,{OUTER},{{}},]",
    "one to a line": f"{INNER}\n{OUTER}\n",
    "two documents": document(EVENTS[:1]) + document(EVENTS[1:]),
    "decoys": document(EVENTS, DECOYS, {"more": DECOYS}),
    "long header": document(EVENTS, {"stackFrames": [call("decoy", 0, 1)] * 20000}),
    "long trailer": document(EVENTS, after={"systemTraceEvents": '"},{\\' * 200000}),
    "long event": document([{**EVENTS[0], "args": {"x": "y" * 2000000}}, EVENTS[1]]),
    "path in the trailer": document(EVENTS)[:-1] + ', "traceName": "C:\\my\\trace"}',
    "two gzip members": gzip.compress(f"[{INNER},".encode()) + gzip.compress(f"{OUTER}]".encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_profile(tmp_path, layout):
    path = saved(tmp_path, LAYOUTS[layout])
    assert profile(path) == (ROWS, {})
    assert profile("-", stdin=path.read_bytes()) == (ROWS, {})


@pytest.mark.parametrize("text", ['{"names": {"ph": "X", "ts": 1}}', '[{"ph": 7.1, "ts": 1}]', "[[]]", "[1, 2]",
                                  json.dumps(DECOYS), '{"traceEvents": 3}'])
def test_other_json_is_no_trace(tmp_path, text):
    assert "not a recognised trace" in ranksight("info", saved(tmp_path, text), status=1).stderr


@pytest.mark.parametrize("text", [document([]), "[]", "[ ]", "\ufeff[\r\n]\r\n"])
def test_a_trace_may_be_empty(tmp_path, text):
    assert profile(saved(tmp_path, text)) == profile(tmp_path) == ({}, {})


@pytest.mark.parametrize("end", ["", ",", ', {"ph": "X", "na', "]", '], "traceName": "a'])
def test_a_cut_file_keeps_its_whole_events(tmp_path, end):
    assert profile(saved(tmp_path, f'{{"traceEvents": [{INNER}, {OUTER}{end}')) == (ROWS, {"cut_file": 1})


@pytest.mark.parametrize("gap", [",", ",\n"])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("name", [b'f("a")', b'5" disk', b'o = {"m": 1}', rb"pkg\new\model.py", b"dir\\", b"a\x02\xe9",
                                  b"two\nlines", rb"\ud83d"])
def test_unescaped_names_are_repaired(tmp_path, name, place, gap):
    events = [INNER.encode(), OUTER.encode()]
    events.insert(place, json.dumps(call("NAME", 200, 5)).encode().replace(b"NAME", name))
    path = saved(tmp_path, b'{"traceEvents":[' + gap.encode().join(events) + b'],"distributedInfo":{"rank":4}}')
    assert profile(path) == ({**ROWS, name.decode(errors="replace"): (1, 5, 5)}, {"repaired_record": 1})
    assert lanes(path, "rank") == [(4,)]


def test_stray_quotes_in_arguments_hide_no_events(tmp_path):
    odd = json.dumps(call("odd", 200, 5, args={"sizes": ["SIZE"]})).replace("SIZE", '5" disk')
    rows, flaws = profile(saved(tmp_path, f"[{odd},{INNER},{OUTER},{odd}]"))
    assert (rows, flaws) == ({**ROWS, "odd": (2, 5, 5)}, {"repaired_record": 2})


UNUSABLE = {
    "torn in a string": '{"ph": "X", "name": "to',
    "torn after a key": '{"ph": "X", "args": {"a":',
    "no object": "null",
    "program output": "Segmentation fault\0\0",
    "no time": '{"ph": "X", "name": "x", "dur": 1}',
    "no phase": '{"name": "x", "ts": 1}',
    "time out of range": json.dumps(call("x", 1e30, 1)),
    "too deep": '{"ph": "X", "ts": 1, "args": ' + "[" * 100000 + "]" * 100000 + "}",
    "too long": json.dumps(call("x", 1, 1, args={"x": "y" * 17_000_000})),
}


@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_event_is_skipped_and_counted(tmp_path, kind):
    assert profile(saved(tmp_path, f"[{INNER},\n{UNUSABLE[kind]}\n{OUTER}]")) == (ROWS, {"damaged_record": 1})


@pytest.mark.parametrize("ts, dur, origin, span", [
    ("1790000000000000.001", "0.100", 1790000000000000001, 100), ('"12.5"', '"3"', 12500, 3000),
    ("1e1", "3.0E+1", 10000, 30000), ("-20", "5", -20000, 5000), ("0.0004", "0.0014", 0, 2)])
def test_times_are_exact(tmp_path, ts, dur, origin, span):
    info = ask("info", saved(tmp_path, f'[{{"ph":"X","name":"f","ts":{ts},"dur":{dur}}}]'))
    assert (info["origin_ns"], info["span_ns"]) == (str(origin), span)


def test_a_negative_duration_is_no_length(tmp_path):
    assert profile(saved(tmp_path, document([call("f", 5, -1)]))) == ({"f": (1, 0, 0)}, {"negative_duration": 1})


def test_marks_pair_in_time_order_and_then_file_order(tmp_path):
    events = [mark("E", 80), mark("B", 0, name="a"), mark("B", 0, name="b"), mark("E", 50), mark("E", 50),
              mark("B", 50, name="c"), call("x", 60, 5)]
    rows = {"a": (1, 50, 0), "b": (1, 50, 50), "c": (1, 30, 25), "x": (1, 5, 5)}
    assert profile(saved(tmp_path, document(events))) == (rows, {})


def test_an_open_call_ends_with_the_last_record_of_the_job(tmp_path):
    saved(tmp_path, document([mark("E", 0), mark("B", 10, name="a")], after={"baseTimeNanoseconds": 5000}), "rank0")
    saved(tmp_path, document([mark("i", 115), mark("M", 999)]), "rank1")
    assert profile(tmp_path) == ({"a": (1, 100, 100)}, {"end_without_begin": 1, "unclosed_state": 1})
    assert lanes(tmp_path, "rank") == [(0,)]


def test_each_pid_is_a_rank_in_numeric_order(tmp_path):
    ids = [("host", "main"), (10, 5), (10, 2**32 + 5), (9, 5), (-1, 0)]
    path = saved(tmp_path, document([call("f", 0, 1, pid, tid) for pid, tid in ids] + [mark("C", 0)]))
    assert lanes(path, "rank", "thread") == [(0, 0), (1, 5), (2, 5), (2, 2**32 + 5), (3, 0)]


def test_ranks_come_from_the_header_then_the_name(tmp_path):
    saved(tmp_path, document(EVENTS, after={"distributedInfo": {"groups": [{"rank": 9}], "rank": 3}}), "rank7.json")
    saved(tmp_path, document(EVENTS, {"host_name": "n1"}), "ranked_Rank-10.1074.pt.trace.json")
    saved(tmp_path, document(EVENTS), "other.json")
    saved(tmp_path, '{"states": 6}', "expected.json")
    assert lanes(tmp_path, "rank", "host") == [(3, None), (10, "n1"), (11, None)]


def test_files_of_one_rank_join_on_their_own_base_times(tmp_path):
    saved(tmp_path, document(EVENTS[:1], after={"baseTimeNanoseconds": 10**18 + 5000}), "a.rank2")
    saved(tmp_path, document(EVENTS[1:], before={"baseTimeNanoseconds": 10**18}), "b.rank2")
    info = ask("info", tmp_path)
    assert (info["origin_ns"], info["span_ns"], len(info["lanes"])) == (str(10**18), 100000, 1)
    assert profile(tmp_path) == (ROWS, {})


def test_concatenated_ranks_are_refused(tmp_path):
    text = "".join(document(EVENTS, {"distributedInfo": {"rank": rank}}) for rank in range(2))
    assert "several traces" in ranksight("info", saved(tmp_path, text), status=1).stderr


def test_a_pytorch_file_is_one_rank_with_its_main_thread_first(tmp_path):
    events = [call("PyTorch Profiler (0)", 0, 9, "Spans", "PyTorch Profiler"), call("k", 1, 1, 0, 7, cat="kernel"),
              call("f", 1, 1, 500, -4), call("f", 1, 1, 500, 20), call("f", 1, 1, 500, 500),
              {"ph": "M", "name": "thread_name", "pid": 500, "tid": 500, "args": {"name": "python"}}]
    assert lanes(saved(tmp_path, document(events)), "rank", "name", "kind") == [
        (0, "python", "thread"), (0, "thread -4", "thread"), (0, "thread 20", "thread"),
        (0, "PyTorch Profiler", "thread"), (0, "stream 7", "gpu")]


def test_a_file_of_many_shards_with_little_memory(tmp_path):
    events = [event for step in reversed(range(40000))
              for event in (mark("B", 10 * step, name="a"), call("b", 10 * step + 1, 2), mark("E", 10 * step + 5))]
    path = saved(tmp_path, document(events, after={"baseTimeNanoseconds": 7}))
    for options in (["--jobs", 1], ["--jobs", 3, "--memory", "32M"]):
        assert profile(path, *options) == ({"a": (40000, 200000, 120000), "b": (40000, 80000, 80000)}, {})
