"""Every output says that it is filtered."""

import shlex
import subprocess

import pytest
from simulated import in_lockstep
from support import BUILD, EXAMPLES, ask, ranksight


def healthy(folder):
    return in_lockstep(folder, lambda rank, step: {"work": 500})


@pytest.mark.parametrize("command", [["report"], ["profile"], ["info"], ["matrix"], ["sites"], ["frame", "--width=40"],
                                     ["find", "--name=work"], ["stack", "--at=1ms"]], ids=lambda words: words[0])
def test_text_and_json_say_what_is_left_out(tmp_path, command):
    run = healthy(tmp_path)
    assert ranksight(*command, run, "--ranks=0-1").stdout.startswith("Filtered: only ranks 0-1.")
    assert ask(*command, run, "--ranks=0-1")["filter"]["ranks"] == "0-1"
    assert "Filtered" not in ranksight(*command, run).stdout


def test_a_filtered_page_gives_no_all_clear(tmp_path):
    page = tmp_path / "page.html"
    ranksight("report", healthy(tmp_path), "--from=1ms", "--html", page)
    assert "Filtered: only from 1.00 ms" in page.read_text() and "Nothing stands out.<" not in page.read_text()


def test_a_findings_command_keeps_the_filter(tmp_path):
    run = in_lockstep(tmp_path, lambda rank, step: {"work": 100 + 100 * rank}, ranks=6)
    words = shlex.split(ask("report", run, "--from=1ms", "--ranks=1-5")["findings"][0]["command"])
    kept = ask(*words[1:])["filter"]
    assert kept["ranks"] == "1-5" and kept["from_ns"] >= 1_000_000


def test_a_thousands_comma_is_not_read_as_two_ranks(tmp_path):
    assert "one number or several" in ranksight("info", healthy(tmp_path), "--ranks=3,000", status=2).stderr


def test_the_page_is_written_although_nobody_reads_the_text(tmp_path):
    command = [BUILD / "bin" / "ranksight", "report", EXAMPLES / "eztrace_allreduce", "--html", tmp_path / "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert (tmp_path / "page.html").read_text().rstrip().endswith("</html>")
