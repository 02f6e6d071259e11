"""hpcserver, through a client that speaks the old viewer's protocol."""

import gzip
import itertools
import random
import socket
import struct
import subprocess
import zlib
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
from hpctoolkit_writer import EPOCH, SAMPLE, Line, numbered_stacks, write_legacy, write_v4
from other_user import acting_as_other
from support import BUILD, run


class Viewer:
    def __init__(self, port):
        self.connect(port)

    def connect(self, port):
        self.port, self.socket = port, socket.create_connection(("127.0.0.1", port))
        self.stream = self.socket.makefile("rb")

    def take(self, layout, stream=None):
        return struct.unpack(">" + layout, (stream or self.stream).read(struct.calcsize(">" + layout)))

    def send(self, command, layout="", *values):
        self.socket.sendall(command + struct.pack(">" + layout, *values))

    def open(self, path, first_tick=EPOCH, before_second_port=lambda port: None):
        """The lines' names and the XML, or None."""
        self.send(b"OPEN", f"ih{len(bytes(path))}s", 0x10001, len(bytes(path)), bytes(path))
        answer, port = self.take("4si")
        if answer == b"NODB":
            return None
        count, self.is_compressed = self.take("ii")
        names = [self.take("ih") for _ in range(count)]
        before_second_port(port)
        stream = self.stream if port == self.port else socket.create_connection(("127.0.0.1", port)).makefile("rb")
        tag, size = self.take("4si", stream)
        assert (answer, tag) == (b"DBOK", b"EXML")
        self.send(b"INFO", "qqi", first_tick, 0, 32)
        self.first_tick = first_tick
        return names, gzip.decompress(stream.read(size))

    def rows(self, first, end, since, until, height=1000, width=100):
        """Pairs of a time since the first tick and an id."""
        self.send(b"DATA", "iiqqii", first, end, since, until, height, width)
        assert self.take("4s") == (b"HERE",)
        rows = {}
        for _ in range(min(end - first, height)):
            number, count, begin, last, size = self.take("iiqqi")
            assert count > 0 and size > 0
            data = self.stream.read(size)
            samples = list(struct.iter_unpack(">ii", zlib.decompress(data) if self.is_compressed else data))[:count]
            times = list(itertools.accumulate((step for step, _ in samples), initial=begin))[1:]
            assert (times[0], times[-1]) == (begin, last)
            rows[number] = [(time - self.first_tick, id) for time, (_, id) in zip(times, samples)]
        return [rows[number] for number in range(len(rows))]


@contextmanager
def connected(*flags):
    with subprocess.Popen([BUILD / "bin" / "hpcserver", "-p", "0", *flags], stdout=subprocess.PIPE) as server:
        try:
            viewer = Viewer(int(server.stdout.readline().split()[-1]))
            yield viewer
            viewer.send(b"DONE")
            assert server.wait(60) == 0
        finally:
            server.kill()


@pytest.mark.parametrize("flags, merged", [([], True), (["-x", "1", "-c", "off"], False)])
def test_few_records_come_as_they_are_with_both_neighbours(tmp_path, flags, merged):
    write_legacy(tmp_path / "run", merged=merged)
    write_v4(tmp_path / "new")
    files, ids = sorted((tmp_path / "run").iterdir()), numbered_stacks(SAMPLE, 11)
    with connected(*flags) as viewer:
        assert viewer.open(tmp_path / "missing") is None and viewer.open(tmp_path / "new") is None
        names, experiment = viewer.open(tmp_path / "run")
        assert names == [(0, 0), (0, 1), (0, 502), (1, 0)] and viewer.is_compressed == (not flags)
        assert experiment == (tmp_path / "run" / "experiment.xml").read_bytes()
        rows = viewer.rows(0, 4, 3500, 4500)
        assert rows[0][:2] == [(0, ids["main", "solve"]), (4000, ids["main", "solve", "~dot"])]
        assert [[time for time, _ in row] for row in rows] == [[0, 4000, 6000], [-1], [2000, 5000], [3000, 9000]]
        assert viewer.rows(0, 4, 3500, 4500, height=2) == rows[::2]
        for excludes, kept in ((0, rows[:2]), (1, rows[2:])):
            viewer.send(b"FLTR", "BBh6i", 0, excludes, 1, 0, 0, 1, 0, 499, 1)
            assert viewer.rows(0, 2, 3500, 4500) == kept
    assert sorted((tmp_path / "run").iterdir()) == files


def test_a_gap_of_an_hour_arrives_whole_and_microseconds_stay_microseconds(tmp_path):
    hour = 3600 * 10**9
    write_legacy(tmp_path / "run", [Line(0, 0, [(0, ("a",)), (hour, ("b",)), (hour + 5000, ("a",))])], unit=10**6)
    with connected() as viewer:
        assert viewer.open(tmp_path / "run", EPOCH // 1000)[0] == [(0, -1)]
        assert viewer.rows(0, 1, 0, hour) == [[(0, 11), (2**31 - 1, 11), (hour // 1000, 12), (hour // 1000 + 5, 11)]]


def test_in_a_busy_window_each_sample_is_of_the_function_with_the_most_time(tmp_path):
    rng, stacks = random.Random(1), [("f",), ("main", "g"), ("main", "h", "g"), ("other", "g"), ("main", "h")]
    times = list(itertools.accumulate(rng.randint(1, 9) for _ in range(3000)))
    line = Line(0, 0, [(time, rng.choice(stacks)) for time in times])
    write_legacy(tmp_path / "run", [line])
    stack_of = {number: stack for stack, number in numbered_stacks([line], 11).items()}
    by_tick = {tick: stack for (begin, stack), end in zip(line.records, times[1:]) for tick in range(begin, end)}
    with connected() as viewer:
        viewer.open(tmp_path / "run")
        ((before, *cells, after),) = viewer.rows(0, 1, 1000, 10_999)
    assert before[0] < 1000 and after[0] >= 11_000 and [time for time, _ in cells] == list(range(1000, 11_000, 100))
    for time, number in cells:
        seen = [by_tick[tick] for tick in range(time, time + 100)]
        functions = Counter(stack[-1] for stack in seen)
        assert stack_of[number] in seen and functions[stack_of[number][-1]] == max(functions.values())


def test_wrong_options_are_refused():
    for flags in (["-p", "70000"], ["-c", "maybe"], ["--bind", "somewhere"], ["a/database"]):
        assert "--help" in run("hpcserver", *flags, status=2).stderr


@pytest.mark.parametrize("lines", [[(0, 0), (1, 0), (2, 0)], [(0, 0), (0, 7), (0, 9)]], ids=["ranks", "threads"])
def test_a_filter_is_about_the_numbers_that_were_announced(tmp_path, lines):
    write_legacy(tmp_path / "run", [Line(*line, [(at, ("a",)), (9, ())]) for at, line in enumerate(lines)])
    every, no_thread = (0, 2**31 - 1, 1), (-1, -1, 1)
    with connected() as viewer:
        assert viewer.open(tmp_path / "run")[0] == [(0, -1), (1, -1), (2, -1)]
        for excludes, patterns, kept in (
            (1, [(1, 1, 1, *every)], [0, 1, 2]),
            (1, [(1, 1, 1, *no_thread)], [0, 2]),
            (0, [(1, 2, 1, *no_thread)], [1, 2]),
            (0, [(0, 0, 1, *no_thread), (2, 2, 1, *no_thread)], [0, 2]),
        ):
            viewer.send(b"FLTR", f"BBh{6 * len(patterns)}i", 0, excludes, len(patterns), *itertools.chain(*patterns))
            assert [row[0][0] for row in viewer.rows(0, len(kept), 0, 9)] == kept


def is_turned_away(connection):
    with connection:
        try:
            connection.sendall(b"OPEN" + struct.pack(">ih", 0x10001, 1) + b"/")
            return connection.recv(4) == b""
        except ConnectionError:
            return True


def test_another_user_gets_nothing_at_either_port_and_the_owner_is_served(tmp_path):
    write_legacy(tmp_path / "run")
    with acting_as_other():
        at_main, at_second = socket.socket(), socket.socket()
    with connected() as viewer:
        at_main.connect(("127.0.0.1", viewer.port))
        assert is_turned_away(at_main)

        def try_second_port(port):
            at_second.connect(("127.0.0.1", port))
            assert is_turned_away(at_second)

        assert len(viewer.open(tmp_path / "run", before_second_port=try_second_port)[0]) == 4


def test_idle_and_stalled_connections_keep_no_viewer_out(tmp_path):
    write_legacy(tmp_path / "run")
    with connected("-x", "1") as viewer, ExitStack() as others:
        stalled = Viewer(viewer.port)
        assert stalled.open(tmp_path / "run")
        for start in (b"", b"OP", b"OPEN\0\1\0\1\0\x09/tmp", b"GET / HTTP/1.1") * 30:
            others.enter_context(socket.create_connection(("127.0.0.1", viewer.port))).sendall(start)
        assert len(stalled.rows(0, 4, 0, 9000)) == 4
        stalled.send(b"DATA")
        viewer.connect(viewer.port)
        assert viewer.open(tmp_path / "run") and len(viewer.rows(0, 4, 0, 9000)) == 4
