"""The ledger gives each nanosecond one cause, and the findings share its losses."""

import pytest
from simulated import PATTERNS, SCENARIOS, Plan, accused, archive_of, chrome_job, in_lockstep, kinds, run_of
from support import FIXTURES, ask, ranksight

MS = 1_000_000


def parts(report):
    return {part["cause"]: part["ns"] for part in report["ledger"]["parts"] if part["ns"]}


def expect_balance(report):
    ledger, own = report["ledger"], parts(report)
    assert sum(own.values()) == ledger["total_ns"] == ledger["workers"] * report["run"]["span_ns"]
    judged = ledger["total_ns"] - own.get("start_up", 0) - own.get("tracing", 0)
    assert report["efficiency"]["parallel"] == pytest.approx(own["useful"] / judged)
    assert sum(finding["lost_ns"] or 0 for finding in report["findings"]) <= judged - own["useful"]
    assert report["findings"] or own["useful"] >= 0.8 * judged


@pytest.mark.parametrize("seed", range(8))
def test_it_balances_in_seeded_runs(seed, tmp_path):
    expect_balance(ask("report", archive_of(SCENARIOS["seeded"](seed), tmp_path)))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_it_balances_where_messages_take_most_time(pattern, tmp_path):
    run = run_of(Plan(pattern, work={"compute": 10_000}, message_size=2**20))
    expect_balance(ask("report", archive_of(run, tmp_path)))


def test_the_parts_of_a_run_in_lockstep(tmp_path):
    report = ask("report", in_lockstep(tmp_path, lambda rank, step: {"compute": 1500 if rank == 2 else 1000}))
    assert parts(report) == {"useful": 54 * MS, "imbalance": 18 * MS, "transfer": 480_000}


def test_start_up_and_shut_down_are_set_aside(tmp_path):
    steps = [call for step in range(10) for call in (("solve", 50_000 + 1010 * step, 1000),
                                                     ("MPI_Barrier", 51_000 + 1010 * step, 10))]
    job = chrome_job(tmp_path, [[("MPI_Init", 0, 50_000), *steps, ("MPI_Finalize", 60_100, 9900)]] * 2)
    report = ask("report", job)
    assert parts(report) == {"useful": 20 * MS, "transfer": 200_000, "start_up": 119_800_000}
    assert not report["findings"] and "Set aside: 59.9 ms of start-up" in ranksight("report", job).stdout


def test_the_work_between_recorded_calls_is_useful_also_beside_one_small_write(tmp_path):
    calls = [("MPI_Barrier", 1010 * step, 10) for step in range(21)]
    report = ask("report", chrome_job(tmp_path, [[*calls, ("MPI_File_write_at", 500, 20)]] * 2))
    assert parts(report) == {"useful": 39_960_000, "io": 40_000, "transfer": 420_000}


def test_a_pause_is_set_aside():
    report = ask("report", FIXTURES / "recording" / "paused")
    assert sum(parts(report).values()) == report["ledger"]["total_ns"] and parts(report)["tracing"] > 3 * 25 * 15 * MS


def test_most_ranks_are_slow_and_their_work_is_shared_out(tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": 1000 if rank < 2 else 3000}, ranks=8)
    (finding,) = ask("report", job)["findings"]
    assert (finding["kind"], finding["ranks"], finding["function"]) == ("imbalance", [2, 3, 4, 5, 6, 7], "compute")
    assert finding["saving_ns"] == 6 * MS and finding["advice"]


def test_a_culprit_whose_time_is_spread_over_400_functions(tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {f"f{name}": 15 if rank == 1 else 10 for name in range(400)})
    (finding,) = ask("report", job)["findings"]
    assert (finding["kind"], finding["ranks"], finding["saving_ns"]) == ("slow_rank", [1], 24 * MS)


def test_one_rank_that_writes_for_all(tmp_path):
    report = ask("report", in_lockstep(tmp_path, lambda rank, step: {"solve": 1000, **(
        {"MPI_File_write_at": 800} if rank == 0 else {})}))
    assert kinds(report) == ["io_bound"] and not accused(report)
    first = report["findings"][0]
    assert (first["ranks"], first["function"], first["saving_ns"]) == ([0], "MPI_File_write_at", 9_600_000)


def test_a_loss_without_a_known_cause_is_the_headline(tmp_path):
    steps = [call for step in range(10) for call in (("solve", 3000 * step, 1000),
                                                     ("MPI_Waitall", 3000 * step + 1000, 2000))]
    (finding,) = ask("report", chrome_job(tmp_path, [steps] * 4))["findings"]
    assert (finding["kind"], finding["cause"], finding["lost_ns"]) == ("lost_time", "unexplained", 80 * MS)
    assert finding["function"] == "MPI_Waitall" and "ranksight record" in finding["advice"]


@pytest.mark.parametrize("pattern", sorted(path.name.split(".")[0] for path in (FIXTURES / "waits").glob("*.tar.gz")))
def test_each_way_of_waiting_leads_to_the_culprit(pattern):
    report = ask("report", FIXTURES / "waits" / f"{pattern}.tar.gz")
    first = report["findings"][0]
    assert (first["kind"], first["ranks"], first["weak"]) == ("slow_rank", [2], False)
    assert first["saving_ns"] == pytest.approx(12 * 7 * MS, rel=0.15)
    assert sum(parts(report).values()) == report["ledger"]["total_ns"]


def test_a_rank_with_more_atoms_has_its_work_shared_out():
    first = ask("report", FIXTURES / "recording" / "uneven_box.tar.gz")["findings"][0]
    assert (first["kind"], first["ranks"]) == ("imbalance", [0])
    assert first["saving_ns"] == pytest.approx(227 * MS, rel=0.25)  # what `balance` saved


def test_polls_in_the_trace_of_another_tool_are_a_wait(tmp_path):
    def calls(rank, begin):
        work = 1500 if rank == 1 else 1000
        return [("compute", begin, work), *(("MPI_Test", time, 9) for time in range(begin + work, begin + 1500, 10)),
                ("MPI_Barrier", begin + 1500, 10)]

    job = chrome_job(tmp_path, [[call for step in range(12) for call in calls(rank, 1510 * step)] for rank in range(4)])
    report = ask("report", job)
    assert accused(report) == [(1, "compute")]
    assert parts(report)["useful"] == pytest.approx(54 * MS, rel=0.001)


def test_a_flush_of_the_tracer_accuses_nobody(tmp_path):
    def work(rank, step):
        return {"compute": 1000, **({"(trace flush)": 20_000} if (rank, step) == (1, 5) else {})}

    report = ask("report", in_lockstep(tmp_path, work))
    assert not report["findings"] and parts(report)["tracing"] == 4 * 20 * MS
