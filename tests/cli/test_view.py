"""The server of `ranksight view`. web/tests has the page's tests."""

import gzip
import http.client
import json
import random
import socket
import stat
import struct
from contextlib import ExitStack

import pytest
from simulated import chrome_job
from support import EXAMPLES, FIXTURES, ask, ranksight
from viewing import served

RING = FIXTURES / "otf2" / "synthetic_skew_declared"
QUESTIONS = "status run verdict lanes frame overlay nesting call next names profile sites matrix lengths hits transfer"
ROUTES = ["/", "/report", *(f"/api/{name}" for name in [*QUESTIONS.split(), "ranks", "source"])]


def test_every_route_needs_the_token_and_a_local_host():
    with served(RING) as client:
        token = client.url.query
        for route in ROUTES:
            assert [client.send(route + query)[0] for query in ("", "?token=", f"?{token[:-1]}x")] == [403] * 3
            assert client.send(f"{route}?{token}", Host="localhost.example")[0] == 403
        status, _, headers = client.send(f"/?{token}", Host="localhost:1234")
        assert status == 200 and "unsafe" not in headers["Content-Security-Policy"]
        assert client.send(f"/?{token}", "POST")[0] == 405
        assert client.send(f"/../README.md?{token}")[0] == 404


def test_a_bad_request_is_refused_with_its_cause_and_harms_no_other():
    with served(RING) as client:
        for query, words in (({"width": 10**6}, "8192"), ({"height": -1}, "height"), ({"mark": "?"}, "no function"),
                             ({"from_": 5, "until": 5}, "earlier"), ({"ranks": "x"}, "ranks")):
            assert words in client.get("frame", 400, **query)["error"]
        client.get("call", 400, lane=8, at=0)
        for junk in (b"\0\xff\r\n\r\n", b"GET /" + b"x" * 100_000, f"GET /api/frame?{client.url.query} HT".encode()):
            with client.connect() as connection:
                connection.send(junk)
        assert client.get("run")["ranks"] == 8


def test_a_unix_socket_is_private_and_goes_with_the_server(tmp_path):
    with served(EXAMPLES / "gasnet_stencil" / "mem-%", path=tmp_path / "s") as client:
        assert stat.S_IMODE((tmp_path / "s").stat().st_mode) == 0o600
        assert not client.get("run")["has_timeline"] and client.get("sites")["rows"]
        assert "cannot listen" in ranksight("view", RING, "--socket", tmp_path / "s", status=1).stderr
    assert not (tmp_path / "s").exists()


def test_an_unusable_input_gives_no_url(tmp_path):
    assert ranksight("view", tmp_path / "missing", status=1).stdout == ""


def test_tables_and_frames_are_those_of_the_commands():
    window = {"from_": 1_048_576, "until": 3_145_728, "ranks": "2-5"}
    flags = ["--from=1048576ns", "--until=3145728ns", "--ranks=2-5"]
    with served(RING) as client:
        for route in ("profile", "sites"):
            right, rows = ask(route, RING, *flags)["rows"], client.get(route, **window)["rows"]
            assert [{field: row[field] for field in right[0]} for row in rows] == right
        assert sorted(map(str, client.get("matrix", **window)["traffic"])) == sorted(
            map(str, ask("matrix", RING, *flags)["traffic"]))
        body = client.get("frame", width=256, **window)
        (size,) = struct.unpack_from("<I", body)
        names = [function["name"] for function in json.loads(body[4:4 + size])["functions"]]
        right = ask("frame", RING, "--width=256", *flags)
        assert [names[cell] for cell in body[4 + size:]] == [
            right["names"][cell] if cell >= 0 else None for row in right["rows"] for cell in row["cells"]]
        packed = client.send(f"/api/frame?{client.url.query}", Accept_Encoding="gzip")[1]
        assert gzip.decompress(packed) == client.get("frame")
        assert client.get("overlay")["message_count"] == ask("info", RING)["messages"]


@pytest.mark.parametrize("seed", range(2))
def test_calls_their_nesting_and_the_search_are_those_of_a_plain_list(tmp_path, seed):
    rng, calls = random.Random(seed), {0: [], 1: []}

    def fill(own, begin, end, depth):
        while depth <= 4 and (begin := begin + rng.randint(1, 3)) < end - 2:
            stop = min(end - 1, begin + rng.randint(1, 4000 // 6**depth + 2))
            own.append((rng.choice("fg"), begin, stop - begin, depth))
            fill(own, begin, stop, depth + 1)
            begin = stop

    for own in calls.values():
        own.append(("main", 0, 3000, 0))
        fill(own, 0, 3000, 1)
    with served(chrome_job(tmp_path, [[call[:3] for call in own] for own in calls.values()])) as client:
        for at in rng.sample(range(3000), 40):
            assert [(call["name"], call["begin_ns"], call["end_ns"]) for call in
                    client.get("call", lane=1, at=1000 * at)["stack"]] == [
                (name, 1000 * begin, 1000 * (begin + length)) for name, begin, length, _ in calls[1]
                if begin <= at < begin + length]
        flat = client.get("nesting", lane=0, from_=1_000_500, until=2_000_500, width=2000)["calls"]
        assert sorted(zip(flat[::5], flat[2::5], flat[3::5])) == sorted(
            (depth + 1, max(1_000_500, 1000 * begin), min(2_000_500, 1000 * (begin + length)))
            for _, begin, length, depth in calls[0] if begin <= 2000 and begin + length > 1000)
        hits = sorted((1000 * begin, lane, 1000 * (begin + length)) for lane in calls
                      for name, begin, length, _ in calls[lane] if name == "f")
        for back, (start, wanted) in [(back, pair) for at in rng.sample(range(len(hits) - 1), 20)
                                      for back, pair in enumerate((hits[at:at + 2], hits[at:at + 2][::-1]))]:
            hit = client.get("next", name="f", at=start[0], lane=start[1], back=back)
            assert (hit["begin_ns"], hit["lane"], hit["end_ns"]) == wanted
        lengths = client.get("lengths", name="f")
        assert lengths["count"] == len(hits) and all(
            one["count"] == sum(one["from_ns"] <= end - begin < one["until_ns"] for begin, _, end in hits)
            for one in lengths["bins"])


def asking(client, route):
    connection = client.connect()
    connection.sendall(f"GET /api/{route}&{client.url.query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


def is_answered_in_full(connection):
    try:
        response = http.client.HTTPResponse(connection)
        response.begin()
        response.read()
        return response.status == 200
    except (OSError, http.client.HTTPException):
        return False


def test_idle_connections_keep_nobody_out():
    with served(RING) as client, ExitStack() as idle:
        for _ in range(300):
            assert is_answered_in_full(owner := idle.enter_context(asking(client, "status?")))
        for _ in range(300):
            idle.enter_context(client.connect()).send(b"GET /")
        assert client.get("run")["ranks"] == 8
        owner.sendall(f"GET /api/run?{client.url.query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert is_answered_in_full(owner)


def test_of_the_answers_that_nobody_reads_only_the_newest_are_kept(tmp_path):
    events = [{"ph": "X", "name": "work", "pid": rank, "tid": 0, "ts": 0, "dur": 8192} for rank in range(2048)]
    (tmp_path / "wide.json").write_text(json.dumps(events))
    with served(tmp_path / "wide.json") as client, ExitStack() as stack:
        stalled = []
        for _ in range(12):
            stalled.append(stack.enter_context(asking(client, "frame?width=8192")))
            stalled[-1].recv(1, socket.MSG_PEEK)
        kept = 128 * 2**20 // len(client.get("frame", width=8192))
        assert 0 < kept < 12
        assert [is_answered_in_full(connection) for connection in stalled] == [False] * (12 - kept) + [True] * kept
