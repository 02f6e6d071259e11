"""`ranksight diff` on repeated runs, on runs of other lengths, and with its reasons."""

import itertools

import pytest
from simulated import in_lockstep
from simulated_gpus import play, write
from support import ask, in_browser, ranksight, rows_by_name


@pytest.fixture(name="run")
def run_fixture(tmp_path):
    numbers = itertools.count()

    def run(length=1000, steps=12, extra=0):
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        return in_lockstep(folder, lambda rank, _step: {"solve": length - 110, "<i>pack": 100 + extra * (rank == 2)},
                           steps=steps)
    return run


def sides(run, before, after):
    return "--before", *map(run, before), "--after", *map(run, after)


def test_the_interval_is_welchs(run):
    answer = ask("diff", *sides(run, (980, 1000, 1020), (1080, 1100, 1120)))
    margin = 12_000 * 2.776 * (800 / 3) ** 0.5
    assert (answer["span_change_ns"], answer["significant"]) == (1_200_000, True)
    assert [answer[f"span_change_{end}_ns"] for end in ("low", "high")] == pytest.approx(
        [1_200_000 - margin, 1_200_000 + margin], abs=2)
    solve, pack = (rows_by_name(answer)[name] for name in ("solve", "<i>pack"))
    assert solve["exclusive_change_high_ns"] == pytest.approx(4 * (1_200_000 + margin), abs=2)
    assert (solve["significant"], pack["significant"]) == (True, False)
    assert "beyond the noise" in answer["summary"] and "more work, in `solve`" in answer["summary"]


def test_the_gate_fails_only_beyond_both_the_limit_and_the_noise(run):
    noisy = ranksight("diff", *sides(run, (800, 1000, 1200), (900, 1100, 1300)), "--fail-above", "5%")
    assert "within the noise" in noisy.stdout and "reason" not in noisy.stdout and "may be noise" in noisy.stderr
    ranksight("diff", *sides(run, (999, 1000, 1001), (1029, 1030, 1031)), "--fail-above", "5%")
    ranksight("diff", *sides(run, (990, 1000, 1010), (1100,)), "--fail-above", "5%", status=3)


def test_single_runs_have_no_interval_and_name_the_function_that_others_wait_for(run):
    answer = ask("diff", run(), run(extra=300))
    assert (answer["span_change_low_ns"], answer["significant"], answer["steps"]) == (None, None, None)
    assert (answer["causes"][0]["cause"], answer["causes"][0]["time_change_ns"]) == ("imbalance", 12 * 225_000)
    assert "uneven work" in answer["summary"] and "`<i>pack`" in answer["summary"]


def test_runs_of_other_lengths_are_compared_by_step(run):
    short, long, slow = run(), run(steps=24), run(1200, steps=8)
    text = ranksight("diff", short, long).stdout
    assert text.startswith("A step of AFTER takes just as long") and "BEFORE has 12 steps and AFTER has 24" in text
    assert ask("diff", short, slow)["steps"]["length_change_ns"] == 200_000
    assert "--per-step" in ranksight("diff", short, long, "--fail-above", "5%", status=3).stderr
    ranksight("diff", short, long, "--fail-above", "5%", "--per-step")
    ranksight("diff", short, slow, "--fail-above", "5%", "--per-step", status=3)


def test_a_profilers_excerpts_are_gated_by_step(tmp_path):
    def run(length, steps):
        return write(tmp_path / f"{length}x{steps}", play(lambda rank, _step: rank.kernel(length), steps=steps))

    ranksight("diff", run(1000, 4), run(1000, 8), "--fail-above", "5%")
    ranksight("diff", run(1000, 8), run(1200, 4), "--fail-above", "5%", status=3)


def test_sides_that_will_not_do(run):
    one, other = run(), run()
    assert "at least one after each" in ranksight("diff", "--before", one, other, status=2).stderr
    assert "at least one after each" in ranksight("diff", one, "--after", other, status=2).stderr
    assert "named twice" in ranksight("diff", "--before", one, f"{one}/", "--after", other, status=2).stderr
    assert "two runs" in ranksight("diff", status=2).stderr


def test_the_page(run, tmp_path):
    ranksight("diff", *sides(run, (980, 1000, 1020), (1080, 1100, 1120)), "--html", tmp_path / "page.html")
    shown = in_browser(tmp_path / "page.html", """return [document.querySelector("h2").textContent,
        [...document.querySelectorAll("td.name")].map(cell => cell.textContent)];""")
    assert shown[0] == "AFTER takes 10.0% longer: 13.2 ms instead of 12.0 ms." and "<i>pack" in shown[1]
