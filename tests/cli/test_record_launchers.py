"""The recorder reaches the ranks on every node, whatever the launcher is told to export."""

import json
import re
import sys

import pytest
from building import call, compiled, needs_mpi
from recording import RECORD, calls, mpi_of
from support import BUILD, ask

pytestmark = needs_mpi

PRELOAD = str((BUILD / "lib" / "ranksight" / "preload.so").resolve())
OURS = "LD_PRELOAD,RANKSIGHT_CACHE,RANKSIGHT_ORIGIN,RANKSIGHT_OUTPUT,RANKSIGHT_ROOT"


def script(path, text):
    path.write_text(text)
    path.chmod(0o700)
    return path


def remote_shell(folder, settings=""):
    """Stands in for ssh, on this machine."""
    return script(folder / "remote", '#!/bin/sh\nwhile [ "$1" != 127.0.0.2 ]; do shift; done; shift\n'
                                     f'exec env -i PATH="$PATH" TMPDIR={folder} {settings} sh -c "$*"\n')


def on_two_nodes(mpi, shell):
    if mpi.family == "mpich":
        return [*mpi.launch(2), "-launcher", "ssh", "-launcher-exec", shell, "-localhost", "127.0.0.1",
                "-hosts", "127.0.0.1,127.0.0.2"]
    if " 4." not in call(mpi.tool("mpiexec"), "--version").stdout:
        pytest.skip("later releases start no daemon over loopback")
    settings = {"plm_rsh_agent": shell, "oob_tcp_if_include": "lo", "btl": "self,tcp", "btl_tcp_if_include": "lo",
                "pml": "ob1"}
    return [*mpi.launch(2), *(word for pair in settings.items() for word in ("--mca", *pair)), "--bind-to", "none",
            "-H", "localhost,127.0.0.2"]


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
    if not exports and not seen:
        (tmp_path / ".openmpi").mkdir()
        (tmp_path / ".openmpi" / "mca-params.conf").write_text(
            "# the user's own\norte_launch_agent = env OWN=1 orted\n")
    launch = [*on_two_nodes(mpi, remote_shell(tmp_path)), *exports]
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


@pytest.mark.parametrize("family, options, here, seen", [
    ("openmpi", [], "libm.so.6", {":libm.so.6", ":libdl.so.2"}),
    ("openmpi", ["--launch-agent", "env LD_PRELOAD=libm.so.6 orted"], "", {"", ":libm.so.6"}),
    ("mpich", [], "", {"", ":libdl.so.2"}),
    ("mpich", [], "libm.so.6", {":libm.so.6"}),
    ("mpich", ["-genvnone"], "libm.so.6", {":libm.so.6", ":libdl.so.2"}),
])
def test_each_rank_keeps_the_preloads_that_it_would_have_had(tmp_path, family, options, here, seen):
    mpi = mpi_of(family)
    launch = [*on_two_nodes(mpi, remote_shell(tmp_path, "LD_PRELOAD=libdl.so.2")), *options]
    found = expect_both_ranks(tmp_path, *launch, mpi=mpi, env={"LD_PRELOAD": here} if here else {})
    assert found == {f",{PRELOAD}{others}" for others in seen}


@pytest.mark.parametrize("options, env", [
    (["--map-by", "node", "-x", "LD_PRELOAD=libm.so.6"], {}),
    ([], {"OMPI_MCA_mca_base_env_list": "LD_PRELOAD=libm.so.6"}),
])
def test_open_mpi_records_however_a_preload_is_asked_for(tmp_path, options, env):
    mpi = mpi_of("openmpi")
    script(tmp_path / "node", "#!/bin/sh\n")
    assert expect_both_ranks(tmp_path, *mpi.launch(2), *options, mpi=mpi, env=env) == {f",{PRELOAD}:libm.so.6"}


@pytest.mark.parametrize("family, option, setting", [("openmpi", "--app", "-x LD_PRELOAD=libm.so.6"),
                                                     ("mpich", "-configfile", "-env LD_PRELOAD libm.so.6")])
def test_options_may_come_from_a_file(tmp_path, family, option, setting):
    mpi = mpi_of(family)
    text = "# two parts\n" + 2 * f"-n 1 {setting} {compiled(mpi.tool('mpicc'), 'legal.c')} barriers\n"
    (tmp_path / "parts").write_text(text)
    call(*RECORD, mpi.tool("mpiexec"), option, "parts", cwd=tmp_path)
    assert calls(tmp_path / "run")["MPI_Barrier"] == 10 and (tmp_path / "parts").read_text() == text


def test_a_tuning_file_that_sets_the_preloads_is_told_of(tmp_path):
    (tmp_path / "tuning").write_text("-x LD_PRELOAD=libm.so.6\n")
    done = call(*RECORD, *mpi_of("openmpi").launch(1), "--tune", "tuning", "true", cwd=tmp_path)
    assert "ranksight: tuning sets LD_PRELOAD" in done.stderr


@pytest.mark.parametrize("nodes, second_is_inside", [(1, True), (2, False), (2, True)])
def test_runs_of_mpich_on_one_port_are_kept_apart(tmp_path, nodes, second_is_inside):
    mpi = mpi_of("mpich")
    launch = mpi.launch(2) if nodes == 1 else on_two_nodes(mpi, remote_shell(tmp_path))
    launch = [launch[0], *launch[3:], "-n", 1]
    program = compiled(mpi.tool("mpicc"), "legal.c")
    options = {"cwd": tmp_path, "env": {"MPIEXEC_PORT_RANGE": "41000:41100"}}
    call(*launch, *RECORD, program, "barriers", ":", "-n", 1, program, "barriers", **options)
    outside, inside = ([], RECORD) if second_is_inside else (RECORD, [])
    call(*outside, *launch, *inside, program, "broadcast", ":", "-n", 1, *inside, program, "broadcast", **options)
    assert calls(tmp_path / "run") == {"MPI_Init": 2, "MPI_Bcast": 2, "MPI_Finalize": 2}
    (warning,) = ask("info", tmp_path / "run")["warnings"]
    first = tmp_path / "run" / re.search(r"as in '?([^' ]+)", warning["text"])[1]
    assert calls(first) == {"MPI_Init": 1, "MPI_Barrier": 5, "MPI_Finalize": 1}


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
    ("--qos test --export=NONE ./app", f"--qos test --export={OURS} ./app"),
    ("-lq test --reserv true --expo NONE ./app", f"-lq test --reserv true --expo {OURS} ./app"),
    ("--exclusive app --export=pdf", None),
    ("-n4 app --export=pdf", None),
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
