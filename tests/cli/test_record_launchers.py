"""The recorder reaches the ranks on every node, whatever the launcher is told to export."""

import json
import sys

import pytest
from building import call, compiled, needs_mpi
from recording import RECORD, calls, mpi_of
from support import BUILD, ask

pytestmark = needs_mpi

PRELOAD = str((BUILD / "lib" / "ranksight" / "preload.so").resolve())
OURS = "LD_PRELOAD,RANKSIGHT_CACHE,RANKSIGHT_OUTPUT"


def script(path, text):
    path.write_text(text)
    path.chmod(0o700)
    return path


def expect_both_ranks(folder, *launch, mpi, **options):
    """Returns what the ranks have in $OWN and $LD_PRELOAD."""
    program = compiled(mpi.tool("mpicc"), "legal.c")
    shown = f'echo "$OWN,$LD_PRELOAD" > "seen$$"; exec {program} broadcast'
    assert call(*RECORD, *launch, "/bin/sh", "-c", shown, cwd=folder, **options).stdout.split().count("42") == 2
    assert calls(folder / "run")["MPI_Bcast"] == 2 and not ask("report", folder / "run")["warnings"]
    return {path.read_text().strip() for path in folder.glob("seen*")}


@pytest.mark.parametrize("exports, seen", [
    ([], f",{PRELOAD}"),
    (["-x", "OWN=1"], f"1,{PRELOAD}"),
    (["--mca", "mca_base_env_list", "OWN=1"], f"1,{PRELOAD}"),
    (["-x", "LD_PRELOAD=libm.so.6"], f",{PRELOAD}:libm.so.6"),
    (["--launch-agent", "env OWN=1 orted"], None),
    ([], None),
])
def test_open_mpi_records_a_node_whose_shell_has_no_environment(tmp_path, exports, seen):
    mpi = mpi_of("openmpi")
    if " 4." not in call(mpi.tool("mpiexec"), "--version").stdout:
        pytest.skip("later releases start no daemon over loopback")
    shell = script(tmp_path / "remote", f'#!/bin/sh\nshift\nexec env -i PATH="$PATH" TMPDIR={tmp_path} sh -c "$*"\n')
    if not exports and not seen:
        (tmp_path / ".openmpi").mkdir()
        (tmp_path / ".openmpi" / "mca-params.conf").write_text("# the user's own\norte_launch_agent = env OWN=1 orted\n")
    settings = {"plm_rsh_agent": shell, "oob_tcp_if_include": "lo", "btl": "self,tcp", "btl_tcp_if_include": "lo", "pml": "ob1"}
    launch = [*mpi.launch(2), *(word for pair in settings.items() for word in ("--mca", *pair)), "--bind-to", "none",
              "-H", "localhost,127.0.0.2", *exports]
    found = expect_both_ranks(tmp_path, *launch, mpi=mpi, env={"HOME": str(tmp_path)})
    assert found == ({seen} if seen else {f",{PRELOAD}", f"1,{PRELOAD}"})


@pytest.mark.parametrize("exports, seen", [
    (["-genvnone"], f",{PRELOAD}"),
    (["-envlist", "OWN"], f"1,{PRELOAD}"),
    (["-genv", "LD_PRELOAD", "libm.so.6"], f"1,{PRELOAD}:libm.so.6"),
])
def test_mpich_records_whatever_it_is_told_to_export(tmp_path, exports, seen):
    mpi = mpi_of("mpich")
    launcher, *count = mpi.launch(2)
    (own_and_preload,) = expect_both_ranks(tmp_path, launcher, *exports, *count, mpi=mpi, env={"OWN": "1"})
    assert own_and_preload.endswith(seen)


def test_the_ranks_of_an_unknown_launcher_are_one_run(tmp_path):
    mpi = mpi_of("mpich")
    hider = compiled("cc", "no_launcher.c", "-shared", "-fPIC")
    for _ in range(2):
        call(*RECORD, *mpi.launch(2), compiled(mpi.tool("mpicc"), "legal.c"), "barriers", cwd=tmp_path,
             env={"LD_PRELOAD": str(hider)})
    answer = ask("info", tmp_path / "run")
    assert answer["ranks"] == 2 and [(one["code"], one["count"]) for one in answer["warnings"]] == [("other_runs", 1)]


def seen_by_srun(folder, *words, env=None):
    """From inside a job's script."""
    srun = script(folder / "srun", f"#!{sys.executable}\nimport json, os, sys\n"
                                   "print(json.dumps([sys.argv[1:], dict(os.environ)]))\n")
    return json.loads(call(*RECORD, "sh", "-c", '"$@"', "sh", srun, *words, cwd=folder, env=env).stdout)


@pytest.mark.parametrize("given, amended", [
    ("-n 4 --export=NONE ./app", f"-n 4 --export={OURS} ./app"),
    ("-J true --export A,B=1 ./app", f"-J true --export A,B=1,{OURS} ./app"),
    ("--export=ALL,LD_PRELOAD=libm.so.6 ./app", f"--export=ALL,LD_PRELOAD={PRELOAD}:libm.so.6 ./app"),
    ("--export=ALL,A=1 ./app", None),
    ("-l ./app --export=pdf", None),
    ("--label true --export=pdf", None),
    ("-n1 ./a --export=pdf : --export=NONE ./b", f"-n1 ./a --export=pdf : --export={OURS} ./b"),
])
def test_srun_exports_the_recorder_and_the_program_keeps_its_arguments(tmp_path, given, amended):
    assert seen_by_srun(tmp_path, *given.split())[0] == (amended or given).split()


def test_srun_in_a_batch_job_that_exports_nothing_exports_the_recorder_alone(tmp_path):
    _, env = seen_by_srun(tmp_path, "./app", env={"SLURM_EXPORT_ENV": "NONE", "LD_PRELOAD": "libm.so.6"})
    assert (env["SLURM_EXPORT_ENV"], env["LD_PRELOAD"]) == (OURS, PRELOAD)
