"""Runs the built programs as a user would."""

import contextlib
import functools
import html
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKSIGHT_BUILD", ROOT / "build"))
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
LEAK_OPTIONS = f"suppressions='{Path(__file__).resolve().with_name('leaks.supp')}':print_suppressions=0"


def run(program, *arguments, status=0, stdin=b"", env=None, cwd=None):
    """The finished process, with text for stdout and stderr. It has to end with `status`."""
    command = [str(BUILD / "bin" / program), *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment, cwd=cwd, timeout=120)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def ranksight(*arguments, **options):
    return run("ranksight", *arguments, **options)


def ask(*arguments, **options):
    """The JSON answer of a command."""
    return json.loads(ranksight(*arguments, "--format", "json", **options).stdout)


def on_a_terminal(*arguments, **variables):
    """The bytes that ranksight prints there."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **variables}
    printed = b""
    with subprocess.Popen([BUILD / "bin" / "ranksight", *arguments], stdout=theirs, env=environment) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how a terminal tells of its end
            while more := os.read(ours, 4096):
                printed += more
    os.close(ours)
    assert process.returncode == 0
    return printed


def warnings(document):
    """Counts by code."""
    return {warning["code"]: warning["count"] for warning in document["warnings"]}


def rows_by_name(document):
    return {row["name"]: row for row in document["rows"]}


def in_browser(page, script):
    """What the body of a JavaScript function returns, once Chromium has loaded the page."""
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium")
    probed = page.with_name("probed.html")
    probed.write_text(f"{page.read_text()}<script>document.title = JSON.stringify((() => {{{script}}})());</script>")
    command = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking",
               *(["--no-sandbox"] if os.geteuid() == 0 else []),
               "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={page.parent}/browser", "--dump-dom",
               probed.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", document)[1]))


def cmake_value(name):
    return re.search(f"^{name}:\\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def finding_leaks(family):
    """What goes before a launcher. Open MPI leaks in plug-ins that it unloads and that have no frame pointers, so only
    the slow unwinder reaches a frame that leaks.supp can name."""
    return ["env", f"LSAN_OPTIONS={LEAK_OPTIONS}:fast_unwind_on_malloc=0"] if family == "openmpi" else []


@functools.cache
def family_of_build():
    version = subprocess.run([cmake_value("MPIEXEC_EXECUTABLE"), "--version"], capture_output=True, text=True).stdout
    return "openmpi" if re.search("Open ?(MPI|RTE)", version) else "mpich"


def mpiexec(ranks):
    """The start of a command that runs a program on the MPI of the build."""
    return [*finding_leaks(family_of_build()), cmake_value("MPIEXEC_EXECUTABLE"), "-n", str(ranks)]
