"""Stored recordings open whole, and damage to one is noticed."""

import json
import random
import shutil
import struct
import subprocess

import pytest
from recording import RANKSIGHT, traffic
from support import FIXTURES, ask, ranksight, warnings


def copy_of(version, folder):
    return shutil.copytree(FIXTURES / "recording" / f"version{version}", folder / "run")


def blocks_of(content):
    """(offset, bytes in use) of each, without the closing header."""
    offset = 0
    while offset + 24 <= len(content):
        size, used = struct.unpack_from("<II", content, offset + 12)
        yield offset, used
        offset += size


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_opens_whole_and_so_does_any_cut_of_it(tmp_path, version):
    run = copy_of(version, tmp_path)
    assert traffic(run) == {(0, 1): (55, 40_320), (1, 0): (2, 110)}
    whole = ask("info", run)["calls"]
    path = sorted(run.iterdir())[0]
    content = path.read_bytes()
    for size in range(8, len(content), 811):
        path.write_bytes(content[:size])
        answer = ask("report", run)
        assert answer["run"]["calls"] <= whole and "cut_file" in warnings(answer)
    path.write_bytes(content[:7] + b"\x7f" + content[8:])
    assert "later ranksight" in ranksight("report", run, status=1).stderr


def test_no_flipped_bit_changes_the_answer_in_silence(tmp_path):
    run = copy_of(2, tmp_path)
    whole = ask("report", run)
    path = sorted(run.iterdir())[1]
    content = path.read_bytes()
    chance = random.Random(12)
    for offset, used in blocks_of(content):
        for place in [*range(offset, offset + 24, 2), *chance.sample(range(offset + 24, offset + used), 8)]:
            damaged = bytearray(content)
            damaged[place] ^= 1 << chance.randrange(8)
            path.write_bytes(damaged)
            done = subprocess.run([RANKSIGHT, "report", run, "--format", "json"], capture_output=True)
            assert done.returncode in (0, 1)
            if done.returncode == 0:
                answer = json.loads(done.stdout)
                assert answer["partial"] and set(warnings(answer)) > set(warnings(whole)), place


def test_a_file_that_lacks_its_last_block_is_cut(tmp_path):
    run = copy_of(2, tmp_path)
    path = sorted(run.iterdir())[0]
    content = path.read_bytes()
    path.write_bytes(content[:list(blocks_of(content))[-1][0]])
    assert warnings(ask("info", run))["cut_file"] == 1


def test_messages_after_one_ranks_pause_meet_their_own_receives():
    report = ask("report", FIXTURES / "recording" / "paused")
    assert [finding["ranks"] for finding in report["findings"]] == [[1]]
    assert set(warnings(report)) == {"changed_program"}
    # Rank 0 has 15 of its 40 sends, and no receive for 25 of rank 2's.
    assert any(note.startswith("No receive matches 25 of 95 messages") for note in report["notes"])
