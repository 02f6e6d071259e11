"""What `report` concludes, and how it says so."""

import shlex
from dataclasses import replace

import random

import pytest
from hpctoolkit_writer import Line, write_v4
from simulated import PATTERNS, SCENARIOS, Fault, Plan, accused, archive_of, chrome_job, in_lockstep, kinds, run_of
from support import EXAMPLES, ask, ranksight

TAKING_TURNS = ("pipeline", "master_workers")


def report_of(run, folder, *options):
    return ask("report", archive_of(run, folder), *options)


def slow_rank_2(rank, step):
    return {"compute": 1500 if rank == 2 else 1000}


@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_culprit_is_named_and_the_saving_predicted(pattern, blocking, tmp_path):
    fault = Fault(5, "compute", 0.5, range(30))
    run = run_of(Plan(pattern, faults=[fault], blocking=blocking, read_input=3_000_000, launch_spread=500_000))
    report = report_of(run, tmp_path)
    assert accused(report) == [(5, "compute")]
    # A pipeline and a master's workers also take turns, which may cost more.
    findings = [one for one in report["findings"] if one["kind"] != "serialisation" or pattern not in TAKING_TURNS]
    first = findings[0]
    assert (first["kind"], first["pattern"], first["weak"]) == ("slow_rank", "always", False)
    assert first["saving_ns"] == pytest.approx(run.span - run.span_without_faults, rel=0.1)
    assert report["iterations"]["step"] == "step" and report["iterations"]["count"] == 30
    assert report["critical_path"]["length_ns"] == run.span
    assert (report["critical_path"]["rows"][0]["rank"], report["critical_path"]["rows"][0]["name"]) == (5, "compute")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_nobody_is_accused_in_a_healthy_run(pattern, tmp_path):
    run = run_of(Plan(pattern, normal_noise=True, read_input=3_000_000, launch_spread=500_000))
    assert accused(report_of(run, tmp_path)) == []


@pytest.mark.parametrize("seed", range(10))
def test_seeded_runs(seed, tmp_path):
    run = SCENARIOS["seeded"](seed)
    named, planted = accused(report_of(run, tmp_path)), {(fault.rank, fault.function) for fault in run.plan.faults}
    assert set(named) <= planted and bool(named) == bool(planted)


@pytest.mark.parametrize("size", [1024, 131_072])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_waits_are_those_of_the_simulation(pattern, size, tmp_path):
    run = run_of(Plan(pattern, steps=10, message_size=size, blocking=pattern == "ring", reduce_every=2, groups=2))
    waits, truth = report_of(run, tmp_path)["waits"], run.world.waits
    assert (waits["late_sender_ns"], waits["collective_ns"]) == (truth.late_sender, truth.collective)
    assert waits["late_receiver_ns"] == pytest.approx(truth.late_receiver, abs=2000)  # short sends that a receive meets
    for table in ("by_rank", "by_function", "rows"):
        assert sum(row["late_sender_ns"] for row in waits[table]) == truth.late_sender


def test_two_culprits_do_not_hide_each_other(tmp_path):
    run = run_of(Plan("allreduce", faults=[Fault(1, "compute", 0.5, range(30)), Fault(6, "assemble", 0.6, range(30))]))
    report = report_of(run, tmp_path)
    assert accused(report) == [(1, "compute"), (6, "assemble")]
    assert "With ranks 1 and 6 as fast" in report["findings"][0]["text"]
    assert report["findings"][0]["saving_ns"] == pytest.approx(run.span - run.span_without_faults, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_a_rank_that_delays_nobody_is_not_accused(seed, tmp_path):
    assert accused(report_of(SCENARIOS["harmless"](seed), tmp_path)) == []


def test_a_busy_master_is_a_serial_phase_and_a_hub(tmp_path):
    report = report_of(run_of(replace(Plan("master_workers"), master_work=3)), tmp_path)
    assert [(one["kind"], one["ranks"]) for one in report["findings"]] == [("serial_phase", [0]), ("traffic_hub", [0])]


@pytest.mark.parametrize("ranks, calls", [(2, 3), (4, 2), (8, 12)])
def test_a_lasting_excess_is_found_where_the_step_call_comes_several_times_an_iteration(ranks, calls, tmp_path):
    def report(factor):
        chance = random.Random(1)

        def work_of(rank, step):
            heavy = 2000 * (factor if rank == 1 else 1) * chance.uniform(0.95, 1.05)
            return {"work": round(heavy) if step % 61 % calls == 0 else 5}

        return ask("report", in_lockstep(tmp_path, work_of, ranks, steps=60 * calls))

    healthy, faulty = report(1), report(1.5)
    assert not healthy["findings"] and accused(faulty) == [(1, "work")]
    assert faulty["findings"][0]["pattern"] == "always"
    predicted = faulty["run"]["span_ns"] - faulty["findings"][0]["saving_ns"]
    assert predicted == pytest.approx(healthy["run"]["span_ns"], rel=0.1)


@pytest.mark.parametrize("work, named", [(1000, []), (2400, [(0, "work")])])
def test_steps_that_are_out_of_phase_between_ranks_neither_hide_nor_make_a_culprit(work, named, tmp_path):
    events, now = [[], []], 0
    for _ in range(300):
        for own, before, length in zip(events, (1, 2), (work, 1000)):
            own += [("MPI_Send", now + 20 * call + (length if call >= before else 0), 15) for call in range(3)]
            own += [("work", now + 20 * before, length)]
            own += [("MPI_Barrier", now + 60 + length, work + 5 - length)]
        now += work + 65
    assert accused(ask("report", chrome_job(tmp_path, events), "--step=MPI_Send")) == named


@pytest.mark.parametrize("ranks, work, named", [(2, 1200, []), (2, 1300, [1]), (3, 1150, []), (4, 1150, [1])])
def test_of_few_ranks_one_may_be_on_a_core_that_is_slower_for_a_while(ranks, work, named, tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": work if rank == 1 else 1000}, ranks, steps=30)
    assert [rank for one in ask("report", job)["findings"] for rank in one["ranks"]] == named


def test_a_phase(tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": 1500 if rank == 1 and 10 <= step < 20 else 1000}, 4, 30)
    (finding,) = ask("report", job)["findings"]
    assert (finding["ranks"], finding["pattern"], finding["saving_ns"]) == ([1], "phase", 5_000_000)
    assert "steps 11 to 20 of 30" in finding["text"]


def test_a_culprit_in_a_loop_before_the_main_one(tmp_path):
    def work(rank, step):
        return {"solve": 1000} if step >= 10 else {"assemble": 1500 if rank == 3 else 1000}

    (finding,) = ask("report", in_lockstep(tmp_path, work, steps=40), "--step", "solve")["findings"]
    assert (finding["ranks"], finding["function"], finding["pattern"]) == ([3], "assemble", "phase")
    assert finding["saving_ns"] == 5_000_000


@pytest.mark.parametrize("stall, named", [(2000, []), (20_000, [(1, "compute")])])
def test_one_stall_counts_only_if_it_is_long(stall, named, tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": 1000 + stall * ((rank, step) == (1, 7))}, steps=30)
    assert accused(ask("report", job)) == named


@pytest.mark.parametrize("scale, named", [(1, []), (100, [(3, "compute")])])
def test_a_few_lost_time_slices_make_no_culprit(scale, named, tmp_path):
    def work(rank, step):
        return {"compute": scale * (17_000 if rank == 3 and 5 <= step < 9 else 15_000)}

    assert accused(ask("report", in_lockstep(tmp_path, work, steps=30))) == named


def test_waiting_for_a_loaders_processes_is_no_work_on_the_cpu_either(tmp_path):
    loader = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"
    job = in_lockstep(tmp_path, lambda rank, step: {loader: 1000, "aten::mm": 1000}, meeting="gloo:all_reduce")
    (finding,) = ask("report", job)["findings"]
    assert (finding["kind"], finding["function"], finding["saving_ns"]) == ("io_bound", loader, 12_000_000)
    assert "num_workers" in finding["advice"]


def test_a_sampled_trace(tmp_path):
    def samples(working):
        stacks = [("main", "solve")] * working + [("main", "MPI_Barrier", "poll")] * (100 - working)
        return [(1000 * time, stack) for time, stack in enumerate([*stacks, ("main",)])]

    write_v4(tmp_path, [Line(rank, 0, samples(90 if rank == 4 else 60)) for rank in range(6)])
    report = ask("report", tmp_path)
    finding, rest = report["findings"]
    assert (finding["ranks"], finding["function"], finding["weak"]) == ([4], "solve", True)
    assert (rest["kind"], rest["function"], rest["lost_ns"]) == ("lost_time", "MPI_Barrier", 60_000)
    assert finding["saving_ns"] == 30_000 and report["waits"]["collective_ns"] is None


def test_large_messages_without_a_culprit(tmp_path):
    report = report_of(run_of(Plan("ring", work={"compute": 10_000}, message_size=2**20)), tmp_path)
    assert [(one["kind"], one["function"]) for one in report["findings"]] == [("bandwidth_bound", "MPI_Waitall")]


def test_a_few_steps(tmp_path):
    run = SCENARIOS["few_steps"](0)
    first = report_of(run, tmp_path)["findings"][0]
    assert (first["kind"], first["ranks"], first["pattern"]) == ("slow_rank", [run.plan.faults[0].rank], "few_steps")
    assert "only 3 steps of" in first["text"]


def test_a_wandering_delay_accuses_nobody(tmp_path):
    assert kinds(report_of(SCENARIOS["wandering"](0), tmp_path)) == ["wandering_delay", "bandwidth_bound"]


def test_many_busy_ranks_are_an_imbalance(tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": 1500 if rank < 5 else 1000}, ranks=16)
    assert [(one["kind"], one["ranks"]) for one in ask("report", job)["findings"]] == [("imbalance", [0, 1, 2, 3, 4])]


def test_start_up_does_not_drown_a_fault_that_recurs(tmp_path):
    def work(rank, step):
        return {**({"load": 50_000 if rank == 0 else 100} if step == 0 else {}), **slow_rank_2(rank, step)}

    report = ask("report", in_lockstep(tmp_path, work))
    assert kinds(report) == ["slow_rank"] and accused(report) == [(2, "compute")]
    assert any("Start-up" in note for note in report["notes"])


def test_the_text_opens_with_the_verdict_and_a_command_that_works(tmp_path):
    folder = tmp_path / "a job"
    folder.mkdir()
    lines = ranksight("report", in_lockstep(folder, slow_rank_2), env={"COLUMNS": "300"}).stdout.splitlines()
    assert lines[0] == "Where the time goes  4 workers for 18.1 ms"
    assert lines[2].split() == "█ useful 75% ▓ uneven work 25% ▒ communication 1%".split()
    assert lines[4:8] == [
        "Rank 2 holds the job back: its `compute` takes 1.5x that of the other ranks.",
        "The others wait 18.0 ms for it (25% of all time), mostly in `MPI_Allreduce`.",
        "With rank 2 as fast as the rest, the run would take about 12.1 ms instead of 18.1 ms.",
        "It is the same rank all through the 12 steps.",
    ]
    command = ranksight("report", folder).stdout.partition("See it: ")[2].partition("\n\n")[0].replace("\\\n", "")
    assert "compute" in ranksight(*shlex.split(command)[1:]).stdout


def test_fail_on_finding(tmp_path):
    healthy = ranksight("report", in_lockstep(tmp_path, lambda rank, step: {"compute": 1000}), "--fail-on-finding")
    assert "\nNothing stands out" in healthy.stdout
    assert "Rank 2" in ranksight("report", in_lockstep(tmp_path, slow_rank_2), "--fail-on-finding", status=3).stdout


def test_the_step_can_be_named(tmp_path):
    def work(rank, step):
        return {**({"output": 50} if step % 3 == 0 else {}), **slow_rank_2(rank, step)}

    job = in_lockstep(tmp_path, work)
    assert ask("report", job)["iterations"] == {"step": "compute", "count": 12, "mean_ns": pytest.approx(1.52e6, 0.01)}
    named = ask("report", job, "--step", "output")
    assert named["iterations"]["count"] == 4 and accused(named) == [(2, "compute")]
    assert "no main thread calls 'tick'" in ranksight("report", job, "--step", "tick", status=2).stderr


def test_a_window_is_judged_by_itself(tmp_path):
    job = in_lockstep(tmp_path, lambda rank, step: {"compute": 2000 if rank == 1 and step >= 10 else 1000}, steps=20)
    assert kinds(ask("report", job, "--until", "10100us")) == []
    (late,) = ask("report", job, "--from", "10100us")["findings"]
    assert (late["ranks"], late["pattern"], late["saving_ns"]) == ([1], "always", 10_000_000)


def test_efficiencies(tmp_path):
    efficiency = ask("report", in_lockstep(tmp_path, slow_rank_2))["efficiency"]
    assert efficiency == pytest.approx({"load_balance": 0.75, "communication": 1500 / 1510, "parallel": 1125 / 1510})


def test_without_messages_the_evidence_is_called_weaker(tmp_path):
    report = ask("report", in_lockstep(tmp_path, slow_rank_2, meeting="MPI_Waitall"))
    (finding,) = report["findings"]
    assert (finding["ranks"], finding["weak"], finding["saving_ns"]) == ([2], True, 6_000_000)
    assert "weaker evidence" in finding["text"] and report["critical_path"] is None


def test_gpu_time_and_the_communication_that_is_not_hidden(tmp_path):
    def kernel(name, begin, length, stream):
        return name, begin, length, {"cat": "kernel", "pid": 0, "tid": stream, "args": {"stream": stream}}

    events = [("step", 0, 100), kernel("gemm", 10, 30, 7), kernel("ncclKernel_AllReduce", 30, 20, 8),
              kernel("gemm", 70, 10, 7)]
    assert ask("report", chrome_job(tmp_path, [events]))["gpus"] == [
        {"rank": 0, "device": 0, "busy_ns": 50_000, "idle_ns": 20_000, "communication_ns": 20_000,
         "exposed_communication_ns": 10_000, "exposed_copies_ns": 0}]


def test_a_built_in_method_counts_for_its_caller(tmp_path):
    def step(rank, at):
        length = 200 if rank == 2 else 100
        return [("train.py(3): backward", at, length),
                (f"<built-in method run of object at 0x{rank}0>", at, length - 1),
                ("gloo:all_reduce", at + length, 210 - length)]

    events = [[one for at in range(0, 2520, 210) for one in step(rank, at)] for rank in range(4)]
    (finding,) = ask("report", chrome_job(tmp_path, events))["findings"]
    assert (finding["ranks"], finding["function"]) == ([2], "train.py(3): backward")


def test_many_tiny_messages(tmp_path):
    plan = Plan("ring", ranks=4, steps=300, work={"compute": 2000}, message_size=8)
    (finding,) = report_of(run_of(plan), tmp_path)["findings"]
    assert finding["kind"] == "tiny_messages" and "is called 1,200 times, with 8 B" in finding["text"]


def test_a_real_run():
    assert accused(ask("report", EXAMPLES / "eztrace_allreduce")) == [(4, "Working")]


def test_the_same_bytes_for_any_jobs_or_memory_and_from_an_index(tmp_path):
    anchor = archive_of(SCENARIOS["seeded"](1), tmp_path)
    ranksight("index", anchor, "-o", tmp_path / "run.rsight")

    def answer(source, name, *options):
        text = ranksight("report", source, "--format=json", "--cache", tmp_path / name, *options).stdout
        return text.replace(str(source), "INPUT")

    first = answer(anchor, "one", "--jobs=1")
    assert answer(anchor, "one") == first
    assert answer(anchor, "five", "--jobs=5") == first
    assert answer(anchor, "tight", "--memory=32M") == first
    assert answer(tmp_path / "run.rsight", "index") == first
