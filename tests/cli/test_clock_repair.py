"""Clocks that are wrong by a known amount."""

import os
from dataclasses import replace

import pytest
from building import call, compiled
from recording import RECORD, mpi_of
from simulated import PATTERNS, Clock, Fault, Plan, accused, archive_of, run_of
from support import ask, warnings

OFFSETS = [0, 36_000_000, -5_000_000, 700_000, 12_000_000, -20_000_000]
FAULTY = Plan("ring", ranks=6, faults=[Fault(3, "compute", 0.4, range(30))])


@pytest.mark.parametrize("pattern", PATTERNS)
def test_skew_is_found_and_told(pattern, tmp_path):
    run = run_of(replace(FAULTY, pattern=pattern, clocks=[Clock(offset) for offset in OFFSETS]))
    report = ask("report", archive_of(run, tmp_path))
    left = [found + planted for found, planted in zip(report["clock_offsets_ns"], OFFSETS)]
    assert max(left) - min(left) < 10_000
    (warning,) = report["warnings"]
    assert warning["code"] == "clock_skew" and "56.0 ms" in warning["text"]
    waits, truth = report["waits"], run.world.waits
    assert waits["late_sender_ns"] + waits["collective_ns"] == pytest.approx(truth.late_sender + truth.collective, 0.02)
    assert accused(report) == [(3, "compute")]


def test_drift_is_found(tmp_path):
    drifts = [0, 2e-3, -1e-3, 5e-4, 0, -2e-3]
    run = run_of(replace(FAULTY, reduce_every=1, clocks=[Clock(*clock) for clock in zip(OFFSETS, drifts)]))
    report = ask("report", archive_of(run, tmp_path))
    left = [found + planted for found, planted in zip(report["clock_drifts"], drifts)]
    assert max(left) - min(left) < 1e-4
    assert "drift" in report["warnings"][0]["text"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_true_clocks_are_left_alone(pattern, tmp_path):
    report = ask("report", archive_of(run_of(replace(FAULTY, pattern=pattern)), tmp_path))
    assert (report["clock_offsets_ns"], report["clock_drifts"], warnings(report)) == ([0] * 6, [0] * 6, {})


def test_raw_clocks_stay_as_recorded(tmp_path):
    run = run_of(replace(FAULTY, clocks=[Clock(offset) for offset in OFFSETS]))
    report = ask("report", archive_of(run, tmp_path), "--clock", "raw")
    assert report["clock_offsets_ns"] == [0] * 6 and "clock_skew" not in warnings(report)
    assert report["run"]["span_ns"] == pytest.approx(run.span + 56_000_000, abs=10_000)


def test_ranks_that_take_turns_on_a_core_have_one_clock(tmp_path):
    mpi = mpi_of("mpich")  # which spins, so that one rank leaves each collective a time slice after the other
    core = min(os.sched_getaffinity(0))
    call(*RECORD, *mpi.launch(2), "taskset", "-c", core, compiled(mpi.tool("mpicc"), "sited.c"), cwd=tmp_path)
    report = ask("report", tmp_path / "run")
    assert report["clock_offsets_ns"] == [0, 0] and "clock_skew" not in warnings(report)
