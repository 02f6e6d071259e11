"""`ranksight scaling`."""

import csv
import math

import pytest
from simulated import chrome_job, in_lockstep
from simulated_gpus import play, write
from support import FIXTURES, ROOT, ask, in_browser, ranksight


def runs_of(tmp_path, work_of, sizes=(8, 2, 16, 4), **options):
    """work_of(rank, size) gives the microseconds of each function in a step."""
    folders = [tmp_path / f"run{number}" for number in range(len(sizes))]
    for folder, size in zip(folders, sizes):
        folder.mkdir()
        in_lockstep(folder, lambda rank, _step: work_of(rank, size), ranks=size, **options)
    return folders


def amdahl(rank, size):
    return {"solve": 16_000 / size, **({"<b>mesh": 500} if rank == 0 else {})}


def test_a_serial_function_is_named_and_not_the_call_that_waits_for_it(tmp_path):
    answer = ask("scaling", *runs_of(tmp_path, amdahl), "--predict", 64)
    assert [(run["ranks"], run["span_ns"]) for run in answer["runs"]] == [
        (size, 12_000 * (16_000 // size + 510)) for size in (2, 4, 8, 16)]
    last = answer["runs"][-1]
    assert (last["speedup"], last["efficiency"]) == pytest.approx((8510 / 1510, 8510 / 1510 / 8))
    assert (last["load_balance"], last["computation_scalability"]) == pytest.approx((16_500 / 16 / 1500, 1))
    assert sum(part["ns"] for part in last["ledger"]["parts"]) == last["ledger"]["total_ns"] == 16 * last["span_ns"]
    [limit] = answer["limits"]
    assert (limit["function"], limit["cause"]) == ("<b>mesh", "imbalance") and "does not shrink" in limit["text"]
    prediction = answer["prediction"]
    assert prediction["low_ns"] < prediction["span_ns"] < prediction["high_ns"]
    assert (prediction["span_ns"], prediction["half_efficiency_ranks"]) == (pytest.approx(12_000 * 760, rel=0.01), 35)


def test_work_that_all_ranks_repeat_lowers_the_computations_scalability(tmp_path):
    answer = ask("scaling", *runs_of(tmp_path, lambda _rank, size: {"solve": 16_000 / size, "table": 500}))
    assert [(limit["function"], limit["cause"]) for limit in answer["limits"]] == [("table", "useful")]
    assert answer["runs"][-1]["computation_scalability"] == pytest.approx(17 / 24)


def test_a_collective_that_grows_in_weak_scaling(tmp_path):
    folders = [tmp_path / str(size) for size in (2, 4, 8, 16)]
    for folder in folders:
        folder.mkdir()
        size = int(folder.name)
        length = 1000 + 100 * math.log2(size)
        chrome_job(folder, [[event for step in range(6) for event in (
            ("solve", step * length, 1000), ("MPI_Allreduce", step * length + 1000, length - 1000))]] * size)
    answer = ask("scaling", *folders, "--weak", "--predict", 64)
    [limit] = answer["limits"]
    assert (limit["function"], limit["cause"]) == ("MPI_Allreduce", "transfer") and "logarithm" in limit["text"]
    assert answer["runs"][-1]["efficiency"] == pytest.approx(11 / 14)
    assert answer["prediction"]["span_ns"] == pytest.approx(6 * 1_600_000, rel=0.001)


def test_repeats_are_averaged_and_good_scaling_is_said_to_be_so(tmp_path):
    lengths = iter([4000] * 24 + [4200] * 24 + [2050] * 48)
    folders = runs_of(tmp_path, lambda _rank, _size: {"solve": next(lengths)}, (2, 2, 4))
    answer = ask("scaling", *folders, "--predict", 16)
    assert [(run["repeats"], run["span_ns"]) for run in answer["runs"]] == [(2, 12_000 * 4110), (1, 12_000 * 2060)]
    assert (answer["summary"], answer["limits"], answer["prediction"]) == ("It scales well up to 4 ranks.", [], None)
    assert "at least 3 sizes" in answer["no_prediction"]


def test_runs_in_formats_that_name_things_differently_are_compared_by_cause(tmp_path):
    [chrome] = runs_of(tmp_path, amdahl, [4])
    answer = ask("scaling", chrome, FIXTURES / "paraver" / "two_ranks")
    assert answer["limits"] and {limit["function"] for limit in answer["limits"]} == {None}


def test_traces_of_gpus_are_brought_to_as_many_steps(tmp_path):
    def run(size, steps):
        def step(rank, _number):
            rank.kernel(3000)
            rank.all_reduce(100 * size, range(size))
        return write(tmp_path / str(size), play(step, size, steps))

    answer = ask("scaling", run(2, 4), run(8, 9), "--weak")
    assert answer["runs"][1]["efficiency"] == pytest.approx(3200 / 3800, rel=0.005)
    assert "AllReduce" in answer["limits"][0]["function"]


def test_runs_that_make_no_study_are_refused(tmp_path):
    small, large, again = runs_of(tmp_path, amdahl, (2, 4, 4))
    (tmp_path / "other").mkdir()
    other = in_lockstep(tmp_path / "other", lambda *_: {"render": 100}, ranks=8)
    assert "different programs" in ranksight("scaling", small, large, other, status=1).stderr
    assert "all these runs have 4 ranks" in ranksight("scaling", large, again, status=1).stderr
    assert "two sizes" in ranksight("scaling", small, status=2).stderr
    (large / "rank1.json").unlink()
    assert "lacks some ranks" in ranksight("scaling", small, large, status=1).stderr
    assert "is an input" in ranksight("scaling", small, again, "--html", small / "rank0.json", status=2).stderr


def test_the_text_the_table_and_the_page(tmp_path):
    folders = runs_of(tmp_path, amdahl)
    text = ranksight("scaling", *folders, "--predict", 64, "--html", tmp_path / "page.html").stdout
    assert text.startswith("What limits the scaling is `<b>mesh`, which does not shrink.") and ".. 5.6x of 8x" in text
    rows = list(csv.DictReader(ranksight("scaling", *folders, "--format", "csv").stdout.splitlines()))
    assert [(row["ranks"], row["imbalance_ns"]) for row in rows][::3] == [("2", "6000000"), ("16", "90000000")]
    shown = in_browser(tmp_path / "page.html", """return [document.querySelector("h2").textContent,
        document.querySelectorAll(".curves circle").length, document.querySelectorAll(".bars svg").length];""")
    assert shown == ["What limits the scaling is <b>mesh, which does not shrink.", 5, 4]


EPOCH = ROOT.parent / "shared" / "formats" / "paraver"


@pytest.mark.skipif(not EPOCH.is_dir(), reason="the public samples are not beside the checkout")
def test_the_factors_of_epoch_are_those_that_pypop_publishes():
    runs = ask("scaling", *EPOCH.glob("epoch_*.prv.gz"))["runs"]
    published = {"load_balance": (0.99760930, 0.98687584, 0.99248259), "parallel": (0.99378252, 0.97349953, 0.95151184),
                 "communication": (0.99616405, 0.98644580, 0.95871892)}
    against_one_rank = {"computation_scalability": (0.95500319, 0.92390414, 0.61436394),
                        "speedup": (1.899545, 3.600360, 9.360158)}
    published |= {name: [value / values[0] for value in values] for name, values in against_one_rank.items()}
    for name, values in published.items():
        assert [run[name] for run in runs] == pytest.approx(values, rel=1e-6)
