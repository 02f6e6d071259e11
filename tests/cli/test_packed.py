"""Compressed files, and folders that come as tar or zip files."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import shutil
import subprocess
import tarfile
import time
import zipfile
from pathlib import Path

import pytest
from building import call, needs_mpi
from fabrics import plain, saved
from hpctoolkit_writer import Line, write_legacy, write_v4
from simulated import in_lockstep
from support import BUILD, EXAMPLES, FIXTURES, ask, mpiexec, ranksight, warnings


def zstd(data):
    if not shutil.which("zstd"):
        pytest.skip("there is no zstd")
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


CODECS = {"gz": gzip.compress, "zst": zstd, "xz": lambda data: lzma.compress(data, preset=1), "bz2": bz2.compress}
LINES = [Line(rank, 0, [(10, ("main",)), (20 + rank, ("main", "solve")), (40, ())]) for rank in range(3)]
TRACE = json.dumps([{"ph": "X", "name": "f", "ts": 1, "dur": 2}]).encode()


def copy_of(source):
    return lambda folder: shutil.copytree(source, folder, dirs_exist_ok=True)


def log(name):
    return lambda folder: (folder / name).write_bytes(gzip.decompress((FIXTURES / "mpe" / f"{name}.gz").read_bytes()))


RUNS = {
    "chrome": lambda folder: in_lockstep(folder, lambda rank, step: {"work": 100 + 60 * (rank == 2)}),
    "gasnet": copy_of(EXAMPLES / "gasnet_stencil"),
    "otf2": copy_of(FIXTURES / "otf2" / "eztrace_split_comm"),
    "paraver": copy_of(FIXTURES / "paraver" / "two_ranks"),
    "recording": copy_of(FIXTURES / "recording" / "version1"),
    "hpctoolkit_files": lambda folder: write_legacy(folder, LINES, merged=False),
    "hpctoolkit_4": lambda folder: write_v4(folder, LINES),
    "slog2": log("subcomm.slog2"),
    "clog2": log("subcomm.clog2"),
    "mpigraph": lambda folder: saved(folder, plain()),
    "index": lambda folder: shutil.copy(FIXTURES / "index" / "version1.rsight", folder),
}


def made(kind, tmp_path):
    (tmp_path / "run").mkdir()
    RUNS[kind](tmp_path / "run")
    return tmp_path / "run"


def members_of(folder, top="job/run/"):
    return {top + str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tar_of(members):
    """A member is its bytes, or the type and the target of a link."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
            else:
                entry.type, entry.linkname = content
                archive.addfile(entry)
    return buffer.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {"tar": tar_of, "zip": zip_of,
           **{f"tar.{suffix}": lambda members, pack=pack: pack(tar_of(members)) for suffix, pack in CODECS.items()}}


def written(path, content):
    path.write_bytes(content)
    return path


def essence(*arguments, **options):
    """The report, without the commands that it suggests, which name the input."""
    report = ask("report", *arguments, **options)
    return {**report, "findings": [finding["text"] for finding in report["findings"]]}


def left_in_cache():
    return [path for path in Path(os.environ["RANKSIGHT_CACHE"]).iterdir() if path.suffix != ".rsight-cache"]


@pytest.mark.parametrize("kind", RUNS)
@pytest.mark.parametrize("suffix", CODECS)
def test_compressed_files_give_the_same(kind, suffix, tmp_path):
    run = made(kind, tmp_path)
    right = essence(run)
    for path in [path for path in run.rglob("*") if path.is_file()]:
        written(path.with_name(f"{path.name}.{suffix}"), CODECS[suffix](path.read_bytes()))
        path.unlink()
    assert essence(run) == right and not left_in_cache()


@pytest.mark.parametrize("suffix", CODECS)
def test_the_labels_of_a_paraver_trace_may_be_compressed(suffix, tmp_path):
    run = FIXTURES / "paraver" / "two_ranks"
    for path in run.iterdir():
        written(tmp_path / f"{path.name}.{suffix}", CODECS[suffix](path.read_bytes()))
    assert essence(tmp_path / f"run.prv.{suffix}") == essence(run)


@pytest.mark.parametrize("kind", RUNS)
@pytest.mark.parametrize("suffix", ["tar.gz", "zip"])
def test_a_packed_folder_gives_the_same(kind, suffix, tmp_path):
    run = made(kind, tmp_path)
    members = members_of(run)
    for name in list(members):
        folder, file = name.rsplit("/", 1)
        members[f"{folder}/._{file}"] = members[f"__MACOSX/{folder}/._{file}"] = TRACE
    archive = written(tmp_path / f"job.{suffix}", PACKERS[suffix]({**members, "job/README": b"Tuesday's run"}))
    assert ask("profile", archive) == ask("profile", run)
    assert essence(archive) == essence(archive) == essence(run)
    assert not left_in_cache() and sorted(tmp_path.iterdir()) == [archive, run]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("top", ["", "./", "größe/"])
def test_every_kind_of_archive_opens_also_from_a_pipe(suffix, top, tmp_path):
    run = made("chrome", tmp_path)
    content = PACKERS[suffix]({f"{name}.gz": gzip.compress(data) for name, data in members_of(run, top).items()})
    assert essence(written(tmp_path / "job", content), env={"LC_ALL": "C"}) == essence(run)
    assert essence("-", stdin=content) == essence(run)


@pytest.mark.parametrize("suffix", CODECS)
def test_a_stream_may_have_several_parts(suffix):
    assert ask("info", "-", stdin=CODECS[suffix](TRACE[:9]) + CODECS[suffix](TRACE[9:]))["calls"] == 1


def long_trace():
    chance = random.Random(1)
    return "".join(f'{{"ph":"X","name":"f","ts":{at},"dur":{chance.random()}}}\n' for at in range(6000)).encode()


def spoilt(content):
    yield from (content[:size] for size in (20, len(content) // 2, len(content) - 30, len(content) - 1))
    for at in (len(content) // 3, len(content) - 200):
        yield content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1:]


@pytest.mark.parametrize("suffix", CODECS)
def test_a_cut_or_corrupt_stream_is_noticed(suffix, tmp_path):
    for content in spoilt(CODECS[suffix](long_trace())):
        path = written(tmp_path / "trace", content)
        done = subprocess.run([BUILD / "bin" / "ranksight", "info", path, "--strict"], capture_output=True, text=True)
        assert done.returncode in (1, 3) and f"{path}: " in done.stderr, done.stderr


def test_a_damaged_part_of_a_bzip2_file_is_not_its_end(tmp_path):
    path = written(tmp_path / "trace", bz2.compress(long_trace()) + b"X" + bz2.compress(long_trace())[1:])
    assert warnings(ask("info", path)) == {"broken_compression": 1}


@pytest.mark.parametrize("suffix", [suffix for suffix in PACKERS if suffix != "tar"])
def test_a_cut_or_corrupt_archive_is_refused(suffix, tmp_path):
    for content in spoilt(PACKERS[suffix]({"rank0.json": long_trace(), "rank1.json": long_trace()})):
        path = written(tmp_path / "job", content)
        assert f"{path}: " in ranksight("info", path, status=1).stderr and not left_in_cache()


@pytest.mark.parametrize("size", [1024, 1300, 1540, 2048])
def test_a_cut_tar_file_is_refused(size, tmp_path):
    path = written(tmp_path / "job.tar", tar_of({"rank0.json": TRACE, "rank1.json": TRACE})[:size])
    assert f"{path}: it cannot be unpacked" in ranksight("info", path, status=1).stderr


def test_nothing_leaves_the_folder_and_no_link_leads_out(tmp_path):
    outside = written(tmp_path / "outside.json", TRACE)
    members = {"rank0.json": TRACE, "../../rank1.json": TRACE, "rank2.json": (tarfile.LNKTYPE, "rank0.json"),
               "rank3.json": (tarfile.SYMTYPE, "./.next"), ".next": (tarfile.SYMTYPE, "blobs/a"), "blobs/a": TRACE,
               "latest": (tarfile.SYMTYPE, "rank0.json"), "rank4.json": (tarfile.SYMTYPE, str(outside)),
               "rank5.json": (tarfile.LNKTYPE, str(outside)), "rank6.json": (tarfile.SYMTYPE, "../../outside.json"),
               "up": (tarfile.SYMTYPE, str(tmp_path)), "up/escaped": b"x", f"{tmp_path}/absolute": b"x",
               "fifo": (tarfile.FIFOTYPE, "")}
    archive = written(tmp_path / "job.tar", tar_of(members))
    info = ask("info", archive, "--cache", tmp_path / "cache")
    assert (info["ranks"], warnings(info)) == (4, {"missing_ranks": 3, "unusable_file": 3})
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "cache", archive, outside]


def test_a_sparse_member_counts_with_its_holes(tmp_path):
    os.truncate(written(tmp_path / "rank0.json", TRACE), 2**32)
    subprocess.run(["tar", "--sparse", "-cf", "job.tar", "rank0.json"], cwd=tmp_path, check=True)
    assert "more than the limit" in ranksight("info", tmp_path / "job.tar", status=1).stderr


def test_messages_name_the_archive_and_its_member(tmp_path):
    written(tmp_path / "job.zip", zip_of({"run/rank0.json": TRACE[:-5], "run/rank1.json": TRACE}))
    for name in ("job.zip", "./job.zip"):
        assert f"({name}/run/rank0.json)" in ranksight("report", name, cwd=tmp_path).stderr
    written(tmp_path / "two.zip", zip_of({"a/rank0.json": TRACE, "b/rank0.json": TRACE}))
    assert " two.zip/a and two.zip/b both hold" in ranksight("info", "two.zip", cwd=tmp_path, status=1).stderr
    written(tmp_path / "part.zip", zip_of({"t.otf2": next((FIXTURES / "otf2").glob("*/traces.otf2")).read_bytes()}))
    assert " part.zip/t.otf2: this is only" in ranksight("info", "part.zip", cwd=tmp_path, status=1).stderr
    assert f"{tmp_path}/job.zip, name that" in ranksight("info", tmp_path, status=1).stderr


@pytest.mark.parametrize("trace, fabric", [("job/traces/", "job/"), ("job/", "job/fabric/"), ("a/", "b/")])
def test_a_fabric_test_in_another_folder_goes_with_the_trace(trace, fabric, tmp_path):
    run = made("chrome", tmp_path)
    test = saved(tmp_path, plain())
    archive = written(tmp_path / "job.tar", tar_of({**members_of(run, trace), fabric + "test.out": test.read_bytes()}))
    assert essence(archive) == essence(run, test) != essence(run)


@pytest.mark.parametrize("kind", ["chrome", "recording"])
def test_a_second_run_below_the_first_is_refused(kind, tmp_path):
    written(tmp_path / "two.tar", tar_of({"job/rank0.json": TRACE, **members_of(made(kind, tmp_path), "job/old/run/")}))
    refusal = ranksight("info", "two.tar", cwd=tmp_path, status=1).stderr
    assert " two.tar/job and two.tar/job/old/run both hold" in refusal


def test_an_index_above_the_trace_does_not_hide_it(tmp_path):
    run = made("chrome", tmp_path)
    index = (FIXTURES / "index" / "version1.rsight").read_bytes()
    assert essence(written(tmp_path / "job.tar", tar_of({"job/old.rsight": index, **members_of(run)}))) == essence(run)


def test_a_cached_archive_is_not_unpacked_again(tmp_path):
    archive = written(tmp_path / "job.tar", tar_of({"rank0.json": TRACE}))
    cache = Path(os.environ["RANKSIGHT_CACHE"])
    first = ask("report", archive)
    os.utime(cache, (0, 0))
    assert ask("report", archive) == first and cache.stat().st_mtime == 0
    ranksight("index", archive, "-o", tmp_path / "run.rsight")
    assert ask("info", tmp_path / "run.rsight") == ask("info", archive)
    assert ask("report", written(archive, tar_of({"rank0.json": TRACE, "rank1.json": TRACE})))["run"]["ranks"] == 2


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_unpacked_files_are_private_and_do_not_outlive_a_killed_process():
    with subprocess.Popen([BUILD / "bin" / "ranksight", "info", "-"], stdin=subprocess.PIPE) as process:
        process.stdin.write(tar_of({"rank0.json": long_trace()})[:200_000])
        process.stdin.flush()
        assert eventually(lambda: [file for folder in left_in_cache() for file in folder.iterdir()])
        assert left_in_cache()[0].stat().st_mode & 0o077 == 0
        process.kill()
    assert eventually(lambda: not left_in_cache())


def huge_member_header():
    entry = tarfile.TarInfo("rank0.json")
    entry.size = 2**32
    return entry.tobuf()


@pytest.mark.parametrize("start", [b"0> GASNet\n", b"CLOG-02.44", huge_member_header()], ids=["text", "log", "tar"])
def test_what_unpacks_past_the_limit_is_refused(start, tmp_path):
    path = written(tmp_path / "bomb", zstd(start) + zstd(b" " * 2**24) * 256)
    errors = ranksight("info", path, status=1).stderr
    assert f"{path}: it unpacks to more than the limit, which is 1,000 times its size plus 256 MiB" in errors
    assert not left_in_cache()


@needs_mpi
@pytest.mark.parametrize("kind", ["chrome", "otf2"])
def test_many_processes_give_the_same(kind, tmp_path):
    run = made(kind, tmp_path)
    archive = written(tmp_path / "job.tgz", PACKERS["tar.gz"](members_of(run)))
    for path in [path for path in run.rglob("*") if path.is_file()]:
        written(path.with_name(f"{path.name}.xz"), CODECS["xz"](path.read_bytes()))
        path.unlink()
    for source in (archive, archive, run):
        alone = ranksight("report", source)
        team = call(*mpiexec(3), BUILD / "bin" / "ranksight-mpi", "report", source, "--cache", tmp_path / "cache")
        assert (team.stdout, team.stderr) == (alone.stdout, alone.stderr)
