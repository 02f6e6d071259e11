"""No output replaces a trace, and none loses the file that was there."""

import gzip
import os
import resource
import shutil
import stat
import subprocess
import tarfile
import zipfile

import pytest
from fabrics import plain, saved
from hpctoolkit_writer import write_legacy, write_v4
from other_user import OTHER, as_other, common_folder
from simulated import chrome_job
from support import BUILD, EXAMPLES, FIXTURES, ask, ranksight, run

STENCIL = EXAMPLES / "gasnet_stencil"
WRITERS = {
    "answer": ["profile", "-o"],
    "json": ["stack", "--at", "1us", "--format", "json", "-o"],
    "page": ["report", "--html"],
    "picture": ["frame", "--png"],
    "index": ["index", "-o"],
    "chrome": ["export", "--to", "chrome", "-o"],
    "sqlite": ["export", "--to", "sqlite", "-o"],
    "folded": ["export", "--to", "folded", "-o"],
}
each_writer = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)


@pytest.fixture
def trace(tmp_path_factory):
    return chrome_job(tmp_path_factory.mktemp("trace"), [[("work", 0, 5), ("rest", 5, 2)]]) / "rank0.json"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_file_limit(limit, program, *arguments):
    done = subprocess.run([BUILD / "bin" / program, *arguments], capture_output=True, text=True, restore_signals=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert done.returncode == 1 and "cannot write" in done.stderr
    return done.stderr


@each_writer
def test_with_the_outputs_name_forgotten_the_first_trace_is_kept_and_nothing_is_read(tmp_path, writer):
    before = contents(chrome_job(tmp_path, [[("work", 0, 5)]] * 3))
    done = ranksight(*writer, *sorted(before), status=2)
    assert f"{tmp_path}/rank0.json is a trace (chrome)" in done.stderr and done.stdout == ""
    assert contents(tmp_path) == before and os.listdir(os.environ["RANKSIGHT_CACHE"]) == []


def test_no_file_of_any_trace_is_replaced(tmp_path, trace):
    for source in (FIXTURES / "paraver" / "two_ranks", FIXTURES / "recording" / "version1", FIXTURES / "mpe",
                   EXAMPLES / "eztrace_allreduce", STENCIL):
        shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("*.md"))
    write_legacy(tmp_path / "legacy")
    write_v4(tmp_path / "version4")
    saved(tmp_path, plain())
    ranksight("index", trace, "-o", tmp_path / "run.rsight")
    ranksight("export", trace, "--to", "chrome", "-o", tmp_path / "export.json")
    (tmp_path / "ring.clog2").write_bytes(gzip.decompress((FIXTURES / "mpe" / "ring.clog2.gz").read_bytes()))
    (tmp_path / "link").symlink_to("ring.clog2")
    with tarfile.open(tmp_path / "run.tar", "w") as archive:
        archive.add(tmp_path / "version4", "version4")
    with zipfile.ZipFile(tmp_path / "run.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(trace, trace.name)
    for ending in ("gztar", "bztar", "xztar"):
        shutil.make_archive(tmp_path / "run", ending, trace.parent)
    before = contents(tmp_path)
    for path in before:
        assert "is not overwritten" in ranksight("info", trace, "-o", path, status=2).stderr
    assert contents(tmp_path) == before


def test_every_other_way_to_name_an_output_is_guarded(tmp_path, trace):
    fabric = saved(tmp_path, plain())
    (tmp_path / "test.out_html").mkdir()
    for name in ("kept", "rank0_zoom.dat", "test.out_html/recv_hist.png"):
        shutil.copy(trace, tmp_path / name)
    before = contents(tmp_path)
    for command in (["ranksight", "cache", "list", "-o", "kept"], ["ranksight", "diff", trace, trace, "-o", "kept"],
                    ["ranksight", "windows", trace], ["gasnet_trace", "-o", "kept", STENCIL / "trace-0"],
                    ["crunch_mpiGraph", fabric]):
        assert "is a trace" in run(*command, cwd=tmp_path, status=2).stderr
    assert "not overwritten" in ranksight("export", trace, "--to", "otf2", "-o", tmp_path / "kept", status=1).stderr
    assert contents(tmp_path) == before and os.listdir(os.environ["RANKSIGHT_CACHE"]) == []


def test_two_outputs_do_not_share_a_file(tmp_path, trace):
    (tmp_path / "link").symlink_to("out")
    for command, flag in (("report", "--html"), ("frame", "--png")):
        done = ranksight(command, trace, flag, tmp_path / "link", "-o", tmp_path / "out", status=2)
        assert "two outputs" in done.stderr
        ranksight(command, trace, flag, "/dev/null", "-o", "/dev/null")


@each_writer
def test_an_output_replaces_its_like_through_a_link_and_keeps_the_permissions(tmp_path, trace, writer):
    link, real = tmp_path / "link", tmp_path / "real"
    link.symlink_to("real")
    ranksight(*writer, link, trace)
    wanted = real.read_bytes()
    ranksight(*writer, link, STENCIL)
    assert real.read_bytes() != wanted
    real.chmod(0o640)
    ranksight(*writer, link, trace)
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (wanted, 0o640)
    assert link.is_symlink() and sorted(tmp_path.iterdir()) == [link, real]


def test_a_copy_of_an_index_replaces_no_other(tmp_path, trace):
    ranksight("index", trace, "-o", tmp_path / "a.rsight")
    ranksight("index", STENCIL, "-o", tmp_path / "b.rsight")
    before = contents(tmp_path)
    assert "not overwritten" in ranksight("index", "-o", *sorted(before), status=2).stderr
    assert contents(tmp_path) == before


@each_writer
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, trace, writer):
    ranksight("index", trace, "-o", trace.with_name("run.rsight"))
    (tmp_path / "out").write_text("old")
    assert str(tmp_path / "out") in with_file_limit(10, "ranksight", *writer, tmp_path / "out",
                                                    trace.with_name("run.rsight"))
    assert contents(tmp_path) == {tmp_path / "out": b"old"}


def test_a_failed_write_of_the_other_programs_leaves_the_old_files(tmp_path, trace):
    for command in (["ranksight", "windows", trace, "--out-dir", tmp_path],
                    ["gasnet_trace", "-o", tmp_path / "out", STENCIL / "trace-0"],
                    ["crunch_mpiGraph", saved(tmp_path, plain())]):
        run(*command)
        before = contents(tmp_path)
        with_file_limit(10, *command)
        assert contents(tmp_path) == before


@pytest.mark.parametrize("calls", [20_000, 250_000], ids=["at its end", "in a full chunk"])
def test_an_otf2_archive_whose_events_do_not_fit_is_not_left_behind(tmp_path, calls):
    """libotf2 returns success for the first, and can crash on the second."""
    index = tmp_path / "run.rsight"
    ranksight("index", chrome_job(tmp_path, [[("work", 2 * n, 1) for n in range(calls)]]), "-o", index)
    command = ["export", index, "--to", "otf2", "-o", tmp_path / "archive"]
    ranksight(*command)
    assert ask("info", tmp_path / "archive")["calls"] == calls
    shutil.rmtree(tmp_path / "archive")
    assert len(with_file_limit(100_000, "ranksight", *command).splitlines()) == 1
    assert not (tmp_path / "archive").exists()


def test_pipes_and_descriptors_are_written_as_they_are(tmp_path, trace):
    wanted = ranksight("profile", trace).stdout
    assert ranksight("profile", trace, "-o", "/dev/stdout").stdout == wanted
    with open(tmp_path / "log", "a") as log:
        print("before", file=log, flush=True)
        subprocess.run([BUILD / "bin" / "ranksight", "profile", trace, "-o", "/dev/stdout"], stdout=log, check=True)
        print("after", file=log)
    assert (tmp_path / "log").read_text() == f"before\n{wanted}after\n"
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        ranksight("profile", trace, "-o", tmp_path / "pipe")
        assert pipe.read() == wanted


@each_writer
@pytest.mark.parametrize("folder_mode", [0o755, 0o777, 0o1777], ids=oct)
def test_a_file_that_may_be_written_is_and_keeps_its_owner(trace, writer, folder_mode):
    with common_folder() as folder:
        (folder / "results").mkdir()
        (folder / "results").chmod(folder_mode)
        out = folder / "results" / "out"
        command = [*writer, out, shutil.copy(trace, folder), "--cache", folder / "cache"]
        (folder / trace.name).chmod(0o644)
        ranksight(*command)
        wanted = out.read_bytes()
        for old, mode, status in ((b"old", 0o666, 0), (b"old" * 100_000, 0o666, 0), (b"old", 0o644, 1)):
            out.write_bytes(old)
            out.chmod(mode)
            as_other(folder / "ranksight", *command, status=status)
            assert contents(out.parent) == {out: old if status else wanted}
            assert (out.stat().st_uid, stat.S_IMODE(out.stat().st_mode)) == (0, mode)
        os.chown(out, OTHER, OTHER)
        ranksight(*command)
        assert (out.read_bytes(), out.stat().st_uid, out.stat().st_gid) == (wanted, OTHER, OTHER)
