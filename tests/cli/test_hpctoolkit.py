"""HPCToolkit databases of both generations, sound and damaged."""

import gzip
import json
import random
import struct
import subprocess
from collections import Counter
from functools import partial

import pytest
from hpctoolkit_writer import EPOCH, SAMPLE, Line, write_legacy, write_v4
from support import BUILD, ask, ranksight, warnings

write_singles = partial(write_legacy, merged=False)
LAYOUTS = {"merged": write_legacy, "singles": write_singles, "v4": write_v4}
VARIANTS = {
    **LAYOUTS,
    "microseconds": partial(write_legacy, unit=None),
    "odd-unit": partial(write_legacy, unit=3 * 10**6),
    "metric-ids": partial(write_singles, flags=1),
    "huge-ids": partial(write_legacy, first_id=4_000_000_000),
    "v4-huge-ids": partial(write_v4, first_id=4_000_000_000),
}
every_layout = pytest.mark.parametrize("write", LAYOUTS.values(), ids=LAYOUTS)

# Exclusive and inclusive nanoseconds.
SAMPLE_TIMES = {
    "main": (3000, 15000),
    "MPI_Barrier": (6000, 6000),
    "solve": (4000, 6000),
    "dot": (2000, 2000),
    "kernel<a&b>": (3000, 3000),
}
STEADY = [Line(rank, 0, [(1000 * step, ("main",)) for step in range(10)]) for rank in range(3)]


def times(document):
    return {row["name"]: (row["exclusive_ns"], row["inclusive_ns"]) for row in document["rows"]}


def lanes(folder, *fields):
    return [tuple(lane[field] for field in fields) for lane in ask("info", folder)["lanes"]]


def refusal(*inputs):
    return ranksight("info", *inputs, status=1).stderr


def patch(path, offset, layout, *values):
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, offset, *values)
    path.write_bytes(data)


def replace(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def first_entry_point(meta):
    data = meta.read_bytes()
    return struct.unpack_from("<Q", data, struct.unpack_from("<Q", data, 72)[0])[0]


@pytest.mark.parametrize("write", VARIANTS.values(), ids=VARIANTS)
def test_every_variant_gives_the_same_run(write, tmp_path):
    before = {path: path.read_bytes() for path in write(tmp_path).iterdir()}
    info, profile = ask("info", tmp_path), ask("profile", tmp_path)
    assert (info["format"], info["ranks"], info["samples"], info["calls"]) == ("hpctoolkit", 2, 10, None)
    assert (info["origin_ns"], info["span_ns"]) == (str(EPOCH), 9000)
    assert lanes(tmp_path, "rank", "kind") == [(0, "thread"), (0, "thread"), (0, "gpu"), (1, "thread")]
    assert times(profile) == SAMPLE_TIMES and not profile["warnings"]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@every_layout
def test_random_runs_agree_with_a_plain_sum_whatever_the_jobs(write, tmp_path):
    rng = random.Random(1)
    stacks = [(), *(("main", *rng.choices("abcd", k=rng.randrange(6))) for _ in range(40))]
    counts = [0, 1, 2, 300, 16_384, 16_385]
    lines = [
        Line(rank, 0, [(time, rng.choice(stacks)) for time in sorted(rng.choices(range(50_000), k=count))])
        for rank, count in enumerate(counts)
    ]
    exclusive, inclusive = Counter(), Counter()
    for line in lines:
        for (begin, stack), (end, _) in zip(line.records, line.records[1:]):
            exclusive.update(dict.fromkeys(stack[-1:], end - begin))
            inclusive.update(dict.fromkeys(stack, end - begin))
    profile = ask("profile", write(tmp_path, lines), "--jobs", 1)
    assert times(profile) == {name: (exclusive[name], time) for name, time in inclusive.items()}
    assert profile == ask("profile", tmp_path, "--jobs", 4) and not profile["warnings"]


@every_layout
def test_any_one_file_stands_for_the_database(write, tmp_path):
    for path in write(tmp_path / "database").iterdir():
        link = tmp_path / path.name / "link"
        link.parent.mkdir()
        link.symlink_to(path)
        assert times(ask("profile", path.name, cwd=path.parent)) == times(ask("profile", link)) == SAMPLE_TIMES


@every_layout
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_names_of_files_do_not_matter(write, pack, tmp_path):
    for number, path in enumerate(sorted(write(tmp_path / "database").iterdir())):
        (tmp_path / f"f{number}").write_bytes(pack(path.read_bytes()))
    profile = ask("profile", tmp_path, "--cache", tmp_path / "cache")
    assert times(profile) == SAMPLE_TIMES
    assert warnings(profile) == ({"unknown_rank": 4} if write is write_singles else {})


def test_a_renamed_stream_is_not_a_rank(tmp_path):
    stream = [(0, ()), (5, ("main", "<gpu kernel>", "add")), (9, ())]
    write_singles(tmp_path, [*STEADY[:2], Line(0, 0, stream, gpu=True)])
    for number, path in enumerate(sorted(tmp_path.iterdir())):
        path.rename(tmp_path / f"f{number}")
    assert lanes(tmp_path, "rank", "kind") == [(0, "thread"), (0, "gpu"), (1, "thread")]


def test_several_named_lines_are_read_alone(tmp_path):
    assert ask("info", *write_singles(tmp_path).glob("*-000-*"))["samples"] == 8


def test_lines_beside_their_merged_file_count_once(tmp_path):
    assert ask("info", write_singles(write_legacy(tmp_path)))["samples"] == 10


def test_lanes_keep_the_numbers_and_hosts_of_the_database(tmp_path):
    assert lanes(write_v4(tmp_path / "new"), "thread", "name", "host")[1:3] == [
        (1, "thread 1", "a8c01a67"),
        (2, "context 1 stream 2", "a8c01a67"),
    ]
    assert lanes(write_singles(tmp_path / "old"), "thread", "host")[1:3] == [(1, "a8c01a67"), (502, "a8c01a67")]


def test_many_threads_are_not_streams(tmp_path):
    assert set(lanes(write_legacy(tmp_path, [Line(0, thread) for thread in range(512)]), "kind")) == {("thread",)}


def test_without_mpi_each_host_is_a_rank(tmp_path):
    write_v4(tmp_path, [Line(None, 0, host=2), Line(None, 1, host=1), Line(None, 0, host=1), Line(None, 0, host=1)])
    assert lanes(tmp_path, "rank", "thread") == [(0, 0), (0, 0), (0, 1), (1, 0)]
    assert not ask("info", tmp_path)["warnings"]


def test_a_call_into_unnamed_code_is_a_frame(tmp_path):
    write_v4(tmp_path, [Line(0, 0, [(0, ("main", 0x4F0, "dgemm")), (5, ())])])
    assert times(ask("profile", tmp_path))["<unknown function> 0x4f0 [libblas.so]"] == (0, 5)


def test_xml_as_an_editor_saves_it(tmp_path):
    xml = write_legacy(tmp_path) / "experiment.xml"
    xml.write_bytes(b"\xef\xbb\xbf\r\n" + xml.read_bytes().replace(b"\n", b"\r\n"))
    assert times(ask("profile", tmp_path)) == SAMPLE_TIMES


def test_external_entities_are_not_opened(tmp_path):
    (tmp_path / "other").write_text('<PF n="1"><S it="999"/></PF>')
    xml = write_legacy(tmp_path, [Line(0, 0, [(0, 999), (5, ("main",))])]) / "experiment.xml"
    doctype = f'<!DOCTYPE HPCToolkitExperiment [<!ENTITY other SYSTEM "{tmp_path}/other">]>'
    replace(xml, b"<HPCToolkitExperiment", doctype.encode() + b"<HPCToolkitExperiment")
    replace(xml, b"<SecCallPathProfileData>", b"<SecCallPathProfileData>&other;")
    assert times(ask("profile", tmp_path)) == {"<unknown context>": (5, 5)}


@pytest.mark.parametrize("depth, status", [(30_000, 0), (100_000, 1)])
def test_deep_trees_are_read_up_to_the_limit(depth, status, tmp_path):
    xml = write_legacy(tmp_path, [Line(0, 0, [(0, 999), (5, ("main",))])]) / "experiment.xml"
    deep = b'<PF n="1">' * depth + b'<S it="999"/>' + b"</PF>" * depth
    replace(xml, b"<SecCallPathProfileData>", b"<SecCallPathProfileData>" + deep)
    done = ranksight("profile", tmp_path, "--format", "json", status=status)
    assert "nested calls" in done.stderr if status else times(json.loads(done.stdout)) == {"main": (5, 5)}


@pytest.mark.parametrize(
    "write, missing, advice",
    [
        (write_legacy, "experiment.mt", "hpcrun -t"),
        (write_v4, "trace.db", "hpcrun -t"),
        (write_singles, "experiment.xml", "hpcprof FOLDER"),
        (write_v4, "meta.db", "no sound meta.db"),
        (write_v4, "profile.db", "no sound profile.db"),
    ],
)
def test_a_missing_part_is_named(write, missing, advice, tmp_path):
    (write(tmp_path) / missing).unlink()
    assert advice in refusal(tmp_path)


def test_measurements_without_traces_point_to_hpcprof(tmp_path):
    (tmp_path / "a.hpcrun").write_bytes(b"HPCRUN-profile____04.00b")
    assert "hpcprof FOLDER" in refusal(tmp_path)


@every_layout
@pytest.mark.parametrize("write_other", [write_singles, write_v4])
def test_two_databases_are_not_one_job(write, write_other, tmp_path):
    assert "two HPCToolkit databases" in refusal(write(tmp_path / "a"), write_other(tmp_path / "b"))


def test_other_versions_are_refused_by_name(tmp_path):
    (tmp_path / "experiment.xml").write_text('<HPCToolkitExperiment version="4.0"/>')
    (tmp_path / "trace.db").write_bytes(b"HPCPROF-tracedb_\1\0")
    for path in [tmp_path, *tmp_path.iterdir()]:
        assert "pre-release" in refusal(path)
    patch(write_v4(tmp_path / "next") / "meta.db", 14, "B", 5)
    assert "version 5" in refusal(tmp_path / "next")


def test_a_cycle_is_an_error(tmp_path):
    meta = write_v4(tmp_path) / "meta.db"
    size, loop = struct.unpack_from("<QQ", meta.read_bytes(), first_entry_point(meta))
    patch(meta, loop, "<QQ", size, loop)
    assert "cycle" in refusal(tmp_path)


def test_a_shared_branch_is_an_error(tmp_path):
    meta = write_v4(tmp_path) / "meta.db"
    entry = first_entry_point(meta)
    patch(meta, entry + 32, "<QQ", *struct.unpack_from("<QQ", meta.read_bytes(), entry))
    assert "two parents" in refusal(tmp_path)


def test_a_lost_branch_spares_the_others(tmp_path):
    meta = write_v4(tmp_path) / "meta.db"
    patch(meta, first_entry_point(meta) + 8, "<Q", 2**64 - 8)
    profile = ask("profile", tmp_path)
    assert times(profile) == {"<unknown context>": (15000, 15000), "kernel<a&b>": (3000, 3000)}
    assert warnings(profile) == {"damaged_call_tree": 1, "unknown_context": 6}


def test_a_cut_tree_names_what_it_can(tmp_path):
    xml = write_legacy(tmp_path) / "experiment.xml"
    xml.write_bytes(xml.read_bytes()[: xml.read_bytes().rindex(b"<PF")])
    profile = ask("profile", tmp_path)
    assert times(profile)["main"] == SAMPLE_TIMES["main"]
    assert warnings(profile) == {"damaged_call_tree": 1, "unknown_context": 1}


@pytest.mark.parametrize("wild", [0, EPOCH + 10**15, 2**64 - 1])
@pytest.mark.parametrize("write, name, layout", [(write_legacy, "experiment.mt", ">Q"), (write_v4, "trace.db", "<Q")])
def test_a_wild_time_costs_one_record(write, name, layout, wild, tmp_path):
    replace(write(tmp_path, STEADY) / name, struct.pack(layout, EPOCH + 4000), struct.pack(layout, wild))
    info = ask("info", tmp_path)
    assert (info["samples"], info["span_ns"], warnings(info)) == (29, 9000, {"damaged_record": 1})


def test_a_wrong_declared_range_costs_nothing(tmp_path):
    patch(write_v4(tmp_path) / "trace.db", 48, "<QQ", 5, 6)
    assert times(ask("profile", tmp_path)) == SAMPLE_TIMES


def test_lines_that_overlap_are_read_once(tmp_path):
    traces = write_v4(tmp_path, STEADY) / "trace.db"
    patch(traces, 64 + 16, "<Q", traces.stat().st_size - 8)
    info = ask("info", tmp_path)
    assert (info["samples"], warnings(info)) == (30, {"damaged_line": 1})


@pytest.mark.parametrize("offset", [0, 2**40, 2**64 - 1])
def test_a_line_that_the_index_has_lost_spares_the_others(offset, tmp_path):
    patch(write_legacy(tmp_path, STEADY) / "experiment.mt", 8 + 16 + 8, ">Q", offset)
    info = ask("info", tmp_path)
    assert info["samples"] == 20 and set(warnings(info)) == {"damaged_line"}


def test_a_line_without_a_profile_is_kept(tmp_path):
    patch(write_v4(tmp_path) / "trace.db", 64, "<I", 99)
    profile = ask("profile", tmp_path)
    assert (times(profile), warnings(profile)) == (SAMPLE_TIMES, {"unknown_rank": 1})


@pytest.mark.parametrize("write, name", [(write_legacy, "*.mt"), (write_singles, "*-000002-*"), (write_v4, "trace.db")])
def test_a_cut_file_keeps_every_whole_record(write, name, tmp_path):
    (path,) = write(tmp_path, STEADY).glob(name)
    footer = 0 if write is write_singles else 8
    path.write_bytes(path.read_bytes()[: -footer - 12 - 5])
    info = ask("info", tmp_path)
    assert (info["samples"], warnings(info)["cut_file"]) == (28, 1)


def outcome(command, folder):
    """The answer, or None after an error that names the input."""
    arguments = [BUILD / "bin" / "ranksight", command, folder, "--format", "json"]
    done = subprocess.run(arguments, capture_output=True, timeout=60)
    assert done.returncode in (0, 1), done.stderr
    assert done.returncode == 0 or bytes(folder) in done.stderr or b"limit" in done.stderr, done.stderr
    return json.loads(done.stdout) if done.returncode == 0 else None


@pytest.mark.parametrize("write", [write_legacy, write_v4])
def test_any_prefix_is_refused_or_warned_of(write, tmp_path):
    rng = random.Random(2)
    for path in sorted(write(tmp_path).iterdir()):
        whole, kept = path.read_bytes(), 0
        for size in sorted(rng.sample(range(len(whole) - 1), 20)):
            path.write_bytes(whole[:size])
            if info := outcome("info", tmp_path):
                assert info["warnings"] and kept <= info["samples"] <= 10, (path.name, size)
                kept = info["samples"]
        path.write_bytes(whole)


@every_layout
def test_changed_bytes_give_an_error_or_consistent_totals(write, tmp_path):
    rng = random.Random(3)
    paths = sorted(write(tmp_path, SAMPLE).iterdir())
    answers = 0
    for _ in range(60):
        path = rng.choice(paths)
        whole = path.read_bytes()
        patch(path, rng.randrange(len(whole)), "B", rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)]))
        if profile := outcome("profile", tmp_path):
            answers += 1
            busy = sum(exclusive for exclusive, _ in times(profile).values())
            assert all(0 <= exclusive <= inclusive <= busy for exclusive, inclusive in times(profile).values())
        path.write_bytes(whole)
    assert answers > 30
