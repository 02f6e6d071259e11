"""OTF2 archives. The figures are those of otf2-print."""

import gzip
import random
import shutil
import subprocess

import pytest
from support import BUILD, EXAMPLES, FIXTURES, ask, ranksight, rows_by_name, warnings

EZTRACE = EXAMPLES / "eztrace_allreduce"
SPLIT = FIXTURES / "otf2" / "eztrace_split_comm"
RING = FIXTURES / "otf2" / "synthetic_skew_declared"


def attempt(*arguments):
    return subprocess.run([BUILD / "bin" / "ranksight", *arguments], capture_output=True, timeout=60)


@pytest.fixture(autouse=True, scope="module")
def libotf2():
    ranksight("info", EZTRACE)  # without libotf2, this skips all


@pytest.fixture
def ring(tmp_path):
    return shutil.copytree(RING, tmp_path / "ring")


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


def claim_endless_properties(ring):
    anchor = ring / "traces.otf2"
    sound = anchor.read_bytes()
    anchor.write_bytes(sound[:52] + b"\x7f" + sound[53:])


def test_eztrace_despite_its_odd_definitions():
    info = ask("info", EZTRACE, "--clock", "raw")
    assert (info["format"], info["ranks"], info["calls"], info["span_ns"]) == ("otf2", 6, 66, 977_957_637)
    assert [lane["name"] for lane in info["lanes"]] == [f"P#{rank}T#0" for rank in range(6)]
    profile = ask("profile", EZTRACE / "eztrace_log.otf2")
    row = rows_by_name(profile)["MPI_Allreduce"]
    assert (row["calls"], row["exclusive_ns"]) == (48, 3_982_382_936)
    assert warnings(profile)["overlapping_states"] == 5


def test_peers_in_reversed_communicators():
    traffic = [(pair["from"], pair["to"], pair["messages"], pair["bytes"]) for pair in ask("matrix", SPLIT)["traffic"]]
    assert traffic == [(2, 0, 8, 16384), (3, 1, 8, 16384), (4, 2, 8, 8192), (5, 3, 8, 8192)]


def test_mapping_tables_and_clock_offsets_apply():
    assert ask("info", RING, "--clock", "raw")["span_ns"] == 8_100_922
    profile = ask("profile", RING)
    assert rows_by_name(profile)["compute"]["exclusive_ns"] == 42_900_034
    assert warnings(profile) == {}


@pytest.mark.parametrize("command", ["info", "profile", "sites", "matrix"])
def test_jobs_change_nothing(command):
    assert ask(command, SPLIT, "--jobs", 1) == ask(command, SPLIT, "--jobs", 4)


def test_a_link_to_the_anchor(tmp_path):
    (tmp_path / "latest").symlink_to(RING / "traces.otf2")
    assert ask("info", tmp_path / "latest")["calls"] == 2400


@pytest.mark.parametrize("name", ["other.otf2", "anchor"])
def test_a_renamed_anchor_is_told_its_name(ring, name):
    (ring / "traces.otf2").rename(ring / name)
    assert "Rename it to traces.otf2" in ranksight("info", ring / name, status=1).stderr


def test_an_anchor_that_is_piped_or_gzipped(ring):
    anchor = ring / "traces.otf2"
    assert "name its .otf2 file" in ranksight("info", "-", stdin=anchor.read_bytes(), status=1).stderr
    anchor.write_bytes(gzip.compress(anchor.read_bytes()))
    assert ask("info", anchor) == ask("info", RING)


def test_two_archives_are_not_one_job():
    assert "two OTF2 archives" in ranksight("info", RING, SPLIT, status=1).stderr


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda ring: shutil.rmtree(ring / "traces"), "event files are not in this folder"),
        (lambda ring: (ring / "traces.def").unlink(), "only the anchor"),
        (lambda ring: cut(ring / "traces.def", 60), "before the first location"),
        (lambda ring: cut(ring / "traces.otf2", 20), "cannot open this archive"),
        (claim_endless_properties, "cannot open this archive"),
    ],
)
def test_an_unusable_archive_gets_one_message(ring, spoil, message):
    spoil(ring)
    errors = ranksight("info", ring, status=1).stderr
    assert message in errors and str(ring) in errors and "[OTF2]" not in errors


@pytest.mark.parametrize(
    ("name", "size", "code", "calls"),
    [
        ("traces/3.evt", None, "missing_file", 2100),
        ("traces/3.evt", 0, "cut_file", 2100),
        ("traces/3.evt", -2, "cut_file", 2400),
        ("traces/3.def", None, "lost_definitions", 2400),
        ("traces/3.def", 25, "lost_definitions", 2400),
        ("traces.def", -8, "lost_definitions", 2400),
    ],
)
def test_a_lost_part_leaves_the_rest(ring, name, size, code, calls):
    if size is None:
        (ring / name).unlink()
    else:
        cut(ring / name, size)
    info = ask("info", ring, "--clock", "raw")
    assert (info["ranks"], info["calls"], warnings(info)[code]) == (8, calls, 1)
    assert any(name in warning["text"] for warning in info["warnings"])


@pytest.mark.parametrize("name", ["traces.otf2", "traces.def", "traces/3.def", "traces/3.evt"])
def test_changed_bytes_end_in_an_answer_or_a_message(ring, name):
    chance = random.Random(name)
    sound = (ring / name).read_bytes()
    for _ in range(10):
        spoilt = bytearray(sound)
        spoilt[chance.randrange(len(sound))] = chance.randrange(256)
        (ring / name).write_bytes(spoilt)
        done = attempt("matrix", ring)
        assert done.returncode in (0, 1) and b"[OTF2]" not in done.stderr, done.stderr
