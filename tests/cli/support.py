"""Runs the built programs as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKSIGHT_BUILD", ROOT / "build"))
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"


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


def warnings(document):
    """Counts by code."""
    return {warning["code"]: warning["count"] for warning in document["warnings"]}


def rows_by_name(document):
    return {row["name"]: row for row in document["rows"]}
