"""`ranksight record` on real programs, with each MPI that is here."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest
from building import call, compiled, line_of, mpis, needs_mpi
from recording import RANKSIGHT, each_mpi, expect_all_matched, recorded, traffic
from support import BUILD, ask, ranksight, rows_by_name, warnings

pytestmark = needs_mpi


def faults(mpi):
    return compiled(mpi.tool("mpicc"), "faults.c")


@each_mpi
@pytest.mark.parametrize("mode", ["late", "barrier", "reduce", "halo", "split", "gather"])
def test_record_then_report_names_the_culprit(tmp_path, mpi, mode):
    assert recorded(tmp_path, mpi, 4, faults(mpi), mode, 2).stdout == "done\n"
    first = ask("report", tmp_path / "run")["findings"][0]
    assert (first["kind"], first["ranks"]) == ("slow_rank", [2])


@each_mpi
def test_every_kind_of_call_is_recorded(tmp_path, mpi):
    recorded(tmp_path, mpi, 2, compiled(mpi.tool("mpicc"), "kinds.c"))
    run = tmp_path / "run"
    sizes = [*[10] * 8, 20, 20, 20, 30, 40, 50, 60, *[1000] * 40]
    assert traffic(run) == {(0, 1): (len(sizes), sum(sizes)), (1, 0): (2, 40 + 70)}
    expect_all_matched(run)
    rows = rows_by_name(ask("profile", run))
    assert rows["MPI_File_write_at_all"]["category"] == "io" and "MPI_Sendrecv" not in rows
    assert (tmp_path / "written").read_text() == "ok" and len(ask("info", run)["lanes"]) == 4


@each_mpi
@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran_calls_are_recorded_once_with_their_lines(tmp_path, mpi, binding):
    assert recorded(tmp_path, mpi, 2, compiled(mpi.tool("mpif90"), f"-D{binding}", "kinds.F90")).stdout == "8\n"
    run = tmp_path / "run"
    assert traffic(run) == {(0, 1): (4, 64)} and (tmp_path / "written").exists()
    expect_all_matched(run)
    (site,) = ask("sites", run)["rows"]
    assert (Path(site["file"]).name, site["line"]) == ("kinds.F90", line_of("kinds.F90", "! send"))
    assert rows_by_name(ask("profile", run))["MPI_Allreduce"]["calls"] == 2


@each_mpi
def test_inside_the_launcher_the_ranks_share_one_new_folder(tmp_path, mpi):
    call(*mpi.launch(3), RANKSIGHT, "record", "--", faults(mpi), "late", 0, 1, cwd=tmp_path)
    (run,) = tmp_path.iterdir()
    assert traffic(run) == {(0, 1): (1, 1024), (1, 2): (1, 1024)}


@each_mpi
def test_the_exit_status_is_the_programs(tmp_path, mpi):
    recorded(tmp_path, mpi, 2, faults(mpi), "fail", 1, 1, status=7)


def test_any_command_runs_untouched(tmp_path):
    assert ranksight("record", "-o", tmp_path, "--", "printf", "%s|", "[a,b]", "", "-o", "--").stdout == "[a,b]||-o|--|"
    assert not list(tmp_path.iterdir())
    assert "cannot run" in ranksight("record", "--", tmp_path / "missing", status=127).stderr
    ranksight("record", "-o", tmp_path, status=2)


def sentences_of_stuck_job(folder, mpi, mode, words):
    """What `report` says of the running job, which must be what it says after a kill."""
    program = shutil.copy(faults(mpi), folder / "app")
    command = [RANKSIGHT, "record", "-o", "run", "--", *mpi.launch("4"), "sh", "-c", 'echo $$ >> pids; exec "$@"', "sh",
               program, mode, "3", "3"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as job:
        try:
            assert job.stdout.readline().startswith("stuck")  # ranks may share a line
            for _ in range(600):
                running = ask("report", folder / "run")["findings"][0]
                if words in running["text"]:
                    break
                time.sleep(0.1)
        finally:
            call("bash", "-c", "kill -KILL $(cat pids)", cwd=folder)
    report = ask("report", folder / "run")
    assert report["findings"][0] == running and warnings(report)["unfinished"] == 4
    return running


@each_mpi
def test_a_hung_job_tells_where_each_rank_is(tmp_path, mpi):
    place = f"`MPI_Allreduce` at faults.c:{line_of('faults.c', '/* reduce */')}"
    words = f"Ranks 0-2 wait in {place}, which rank 3 never entered. Rank 3 is outside MPI, after {place}."
    finding = sentences_of_stuck_job(tmp_path, mpi, "hang", words)
    assert words in finding["text"] and finding["ranks"] == [3]
    assert rows_by_name(ask("profile", tmp_path / "run"))["MPI_Allreduce"]["calls"] == 2 * 4 + 3
    ranksight("index", tmp_path / "run", "-o", tmp_path / "run.rsight")
    assert ask("report", tmp_path / "run.rsight")["findings"][0]["text"] == finding["text"]


def test_a_deadlock_is_called_one(tmp_path):
    finding = sentences_of_stuck_job(tmp_path, mpis()[0], "deadlock", "It is in a deadlock")
    assert "for rank 0, with tag 0." in finding["text"]


@pytest.mark.parametrize("hindrance", ["cap", "limit", "folder"])
def test_when_recording_must_stop_the_job_goes_on_after_one_message(tmp_path, monkeypatch, hindrance):
    mpi = mpis()[0]
    # The limit comes only after MPI_Init, which makes files of its own. So does the default barrier of MPICH 5.
    monkeypatch.setenv("MPIR_CVAR_DEVICE_COLLECTIVES", "none")
    limited = compiled(mpi.tool("mpicc"), "faults.c", "limit_files.c") if hindrance == "limit" else faults(mpi)
    if hindrance == "folder":
        (tmp_path / "run").write_text("a file")
    done = recorded(tmp_path, mpi, 2, limited, "busy", 0, 2000,
                    flags=["--quiet", *["--max-size", "12K"] * (hindrance == "cap")])
    assert done.stdout == "done\n" and done.stderr.count("\n") == 1 and "The job goes on" in done.stderr
    if hindrance != "folder":
        answer = ask("report", tmp_path / "run")
        assert warnings(answer)["recording_stopped"] == 2 and 100 < answer["run"]["calls"] < 4000


def test_without_a_recorder_for_its_mpi_the_program_runs_and_says_so(tmp_path):
    mpi = mpis()[0]
    shutil.copytree(BUILD / "lib" / "ranksight", tmp_path / "lib", ignore=shutil.ignore_patterns(f"*{mpi.family}*"))
    done = call(*mpi.launch(2), faults(mpi), "reduce", 0, 1, cwd=tmp_path,
                env={"LD_PRELOAD": str(tmp_path / "lib" / "preload.so")})
    assert done.stdout == "done\n" and done.stderr.count("no recorder for its MPI") == 1


@pytest.mark.parametrize("is_packed", [False, True])
def test_cached_source_lines_come_and_go_with_the_program(tmp_path, is_packed):
    mpi = mpis()[0]
    program = Path(shutil.copy(faults(mpi), tmp_path / "app"))
    recorded(tmp_path, mpi, 2, program, "late", 0, 1)
    for names in (tmp_path / "run").glob(".names-*"):
        names.unlink()
    run = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "run") if is_packed else tmp_path / "run"
    for is_there in (True, False, True):
        program = program.rename(tmp_path / ("app" if is_there else "away"))
        lines = [row["line"] for row in ask("report", run)["sites"]["rows"]]
        assert (line_of("faults.c", "/* relay */") in lines) == is_there


def test_without_debug_information_a_site_has_its_routines_name(tmp_path):
    mpi = mpis()[0]
    recorded(tmp_path, mpi, 2, compiled(mpi.tool("mpicc"), "faults.c", "-g0"), "late", 0, 1)
    assert {row["file"].split("+")[0] for row in ask("sites", tmp_path / "run")["rows"]} == {"main", "relay"}
    assert ":0 " not in ranksight("sites", tmp_path / "run").stdout
