"""What the ranks of an unfinished job wait for, as its index keeps it."""

import collections
import io
import struct
import subprocess
import time

import pytest
from building import call, compiled, needs_mpi
from recording import RANKSIGHT, RECORD, each_mpi, recorded
from support import ranksight

pytestmark = needs_mpi

STATES = ["in_collective", "in_call", "outside", "exited", "finished", "aborted"]
Wait = collections.namedtuple("Wait", "state call awaited tags strays is_blocked")


class Fields(io.BytesIO):
    def number(self):
        (byte,) = self.read(1)
        return byte if byte < 128 else byte - 128 + 128 * self.number()

    def text(self):
        return self.read(self.number()).decode()

    def numbers(self):
        return [self.number() for _ in range(self.number())]

    def at_end(self):
        return self.tell() == len(self.getvalue())


def sections_of(index):
    offset, size = struct.unpack_from("<QQ", index, len(index) - 40)
    directory, sections = Fields(index[offset:offset + size]), collections.defaultdict(Fields)
    while not directory.at_end():
        tag, start, length = directory.read(4), directory.number(), directory.number()
        sections[tag.decode()] = Fields(index[start:start + length])
    return sections


def waits_by_rank(folder):
    sections = sections_of((folder / "run.rsight").read_bytes())
    places, needs, found = sections["RECD"], sections["WAIT"], {}
    assert places.number() == 0
    while not places.at_end():
        state, name, _, _ = STATES[places.number()], places.text(), places.text(), places.text()
        awaited, ranks, is_blocked, tags = places.numbers(), places.numbers(), needs.number() == 1, needs.numbers()
        strays = [(needs.number(), needs.number()) for _ in range(needs.number())]
        found.update(dict.fromkeys(ranks, Wait(state, name, awaited, tags, strays, is_blocked)))
    return found


@each_mpi
@pytest.mark.parametrize("case, expected", [
    ("head_to_head", [Wait("in_call", "MPI_Ssend", [peer], [5], [], True) for peer in (1, 2, 0)]),
    ("wrong_tag", [*[Wait("in_collective", "MPI_Barrier", [2], [], [], True)] * 2,
                   Wait("in_call", "MPI_Recv", [1], [3], [(1, 7)], True)]),
    ("requested", [Wait("in_call", "MPI_Wait", [1], [4], [], True), Wait("in_call", "MPI_Waitall", [1], [], [], True),
                   Wait("in_call", "MPI_Wait", [0, 1], [], [], True)]),
    ("polling", [Wait("in_call", "MPI_Test", [1], [2], [], True), Wait("in_call", "MPI_Iprobe", [0], [6], [], True),
                 Wait("in_call", "MPI_Testany", [0, 1], [1], [], False)]),
])
def test_a_stuck_rank_names_its_peers_and_tags(tmp_path, mpi, case, expected):
    program = compiled(mpi.tool("mpicc"), "stuck.c")
    command = [*RECORD, *mpi.launch("3"), "sh", "-c", 'echo $$ >> pids; exec "$@"', "sh", program, case]
    indexing = [RANKSIGHT, "index", "run", "-o", "run.rsight"]
    found = None
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        try:
            deadline = time.monotonic() + 30
            while found != dict(enumerate(expected)) and time.monotonic() < deadline:
                time.sleep(0.1)
                done = subprocess.run(indexing, cwd=tmp_path, capture_output=True)
                found = waits_by_rank(tmp_path) if done.returncode == 0 else None
        finally:
            call("bash", "-c", "kill -KILL $(cat pids)", cwd=tmp_path)
    assert found == dict(enumerate(expected))
    ranksight("index", tmp_path / "run.rsight", "-o", tmp_path / "copy.rsight")
    copied, first = (sections_of((tmp_path / name).read_bytes()) for name in ("copy.rsight", "run.rsight"))
    assert copied["WAIT"].getvalue() == first["WAIT"].getvalue()


@each_mpi
def test_a_rank_that_aborts_waits_for_nobody(tmp_path, mpi):
    recorded(tmp_path, mpi, 3, compiled(mpi.tool("mpicc"), "stuck.c"), "abort", status=5)
    ranksight("index", tmp_path / "run", "-o", tmp_path / "run.rsight")
    assert waits_by_rank(tmp_path)[1] == Wait("aborted", "MPI_Abort", [], [], [], False)
