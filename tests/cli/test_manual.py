"""The manual's commands run, its outputs are real, and its links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest
from building import call, compiled, needs_mpi
from manual import blocks_of, broken_links, pages_in
from recording import mpi_of, recorded
from support import BUILD, EXAMPLES, ROOT, cmake_value, ranksight

PAGES = pages_in(ROOT)
PUBLIC_RESNET = ROOT.parent / "shared" / "cases" / "public" / "resnet_no_loader_workers"

# The commands of the others need other tools, or another machine.
RUNNABLE = ["README.md", *(f"docs/{name}.md" for name in (
    "slow_mpi", "hang", "network", "scaling", "gate", "measuring", "comparing", "export", "index", "mpi"))]


def shell(script, folder):
    path = os.pathsep.join([str(folder / "bin"), str(BUILD / "bin"), os.environ["PATH"]])
    return subprocess.run(["bash", "-ec", script], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=280, env={**os.environ, "PATH": path, "COLUMNS": "90", "SCRATCH": "."})


def script_at(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("block", [pytest.param(block, id=f"{page.name}-{number}") for page in PAGES
                                   for number, block in enumerate(blocks_of(page, "console"))])
def test_a_command_prints_what_the_manual_shows(block, tmp_path):
    command, *shown = block.splitlines()
    if "resnet50" in command and not PUBLIC_RESNET.exists():
        pytest.skip("PyTorch's sample trace is not at hand")
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (tmp_path / "resnet50").symlink_to(PUBLIC_RESNET)
    printed = shell(command.removeprefix("$ "), tmp_path).stdout
    pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown)
    assert re.fullmatch(pattern, printed), printed


@pytest.fixture
def cluster(tmp_path):
    """A folder with the programs and runs that the manual's commands name. Its srun starts two ranks."""
    mpi = mpi_of("openmpi")  # it yields its core while it waits
    own_launcher = cmake_value("MPIEXEC_EXECUTABLE")
    script_at(tmp_path / "bin" / "mpiexec", f'exec {shutil.which(mpi.tool("mpiexec"))} "$@"')
    script_at(tmp_path / "bin" / "srun", f"""ranks=2
while [[ $1 == --* ]]; do if [[ $1 == --ntasks ]]; then ranks=$2; fi; shift 2; done
if [[ $1 == ranksight-* ]]; then exec {own_launcher} -n $ranks "$@"; fi
exec mpiexec -n $ranks "$@" """)
    for name in ("app", "old/app", "new/app"):
        script_at(tmp_path / name, f'exec {compiled(mpi.tool("mpicc"), "pauses.c")} barrier 1 ""')
    recorded(tmp_path, mpi, 2, "./app")
    for name in ("monday", "tuesday", "old1", "old2", "old3", "new1", "new2", "new3"):
        shutil.copytree(tmp_path / "run", tmp_path / name)
    return tmp_path


@needs_mpi
@pytest.mark.parametrize("page", RUNNABLE)
def test_the_commands_of_a_page_run(page, cluster):
    blocks = [block for block in blocks_of(ROOT / page, "sh") if "torchrun" not in block]
    assert blocks
    for block in blocks:
        if "baseline.out" in block:
            shutil.copy(cluster / "fabric.out", cluster / "baseline.out")
        done = shell(block.replace("1 2 3 4 5", "1 2"), cluster)
        assert done.returncode in ((0, 3) if "--fail-above" in block else (0,)), block + done.stdout


@needs_mpi
@pytest.mark.parametrize("script, operand", [("record", "./app"), ("scaling", "./app"), ("network", ""),
                                             ("large_trace", "run")])
def test_a_batch_script_leaves_a_page(script, operand, cluster):
    job = "SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_JOB_NUM_NODES=1"
    done = shell(f"{job} bash {EXAMPLES}/slurm/{script}.sbatch {operand}", cluster)
    assert done.returncode == 0 and len(list(cluster.glob("*-7.html"))) == 1, done.stdout


def test_every_option_that_the_manual_gives_to_a_command_exists():
    uses = {(command, option) for page in PAGES
            for command, rest in re.findall(r"\branksight(?:-mpi)? ([a-z]+) ([^`\n|#]*)", page.read_text())
            for option in re.findall(r"(?<!\S)--[a-z-]+", rest.split(" -- ")[0])}
    helps = {command: ranksight(command, "--help").stdout for command in {command for command, _ in uses}}
    assert len(uses) > 20
    assert not [use for use in uses if not re.search(f"{use[1]}\\s", helps[use[0]])]


def test_every_kind_of_finding_has_its_section():
    sources = "".join(path.read_text() for folder in ("verdict/detectors", "views/words")
                      for path in (ROOT / "src" / folder).glob("*.?pp"))
    kinds = {kind for line in re.findall(r"\bkind = .*", sources) for kind in re.findall(r'"(\w+)"', line)}
    assert kinds == set(re.findall(r"^## (\w+)$", (ROOT / "docs" / "findings.md").read_text(), re.MULTILINE))


def test_every_warning_is_explained():
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.?pp"))
    before_code = r"(?:Flaw \w+|Warning|diagnostics\.add\(|(?:warnings|all)\.push_back\()\s*\{\s*"
    codes = set(re.findall(before_code + r'"(\w+)"', sources))
    manual = "".join(page.read_text() for page in PAGES)
    assert len(codes) > 50 and not [code for code in codes if f"`{code}`" not in manual]


def test_the_links_lead_somewhere():
    assert not broken_links(ROOT)


def demo(folder, **settings):
    path = os.pathsep.join([str(BUILD / "bin"), os.environ["PATH"]])
    return " ".join(call(EXAMPLES / "demo" / "demo.sh", folder, env={"PATH": path, **settings}).stdout.split())


def test_the_demo_without_an_mpi_uses_its_stored_recordings(tmp_path):
    said = demo(tmp_path, MPICC="false")
    assert "stored recordings" in said and "The prediction held." in said
    assert re.search(r"Rank 1 holds the job back: .* `heat_edge` \(heat.c:16\)", said)


@needs_mpi
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="the demo takes two cores")
def test_the_demo_records_its_program_and_the_cure_gives_the_same_result(tmp_path):
    mpi = mpi_of("openmpi")
    said = demo(tmp_path, MPICC=mpi.tool("mpicc"), MPIEXEC=mpi.tool("mpiexec"))
    before, after = re.findall(r"has reached (\S+) degrees", said)
    assert before == after and "stored recordings" not in said and "ranksight predicted a saving" in said
    assert "heat_edge" in ranksight("profile", tmp_path / "slow").stdout
