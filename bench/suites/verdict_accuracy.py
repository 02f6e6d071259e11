"""How often `ranksight report` is right about simulated runs. Each miss is listed on standard error.

$RANKSIGHT_FIRST_SEED picks the runs. Tune on seeds from 0, and keep the default ones for measuring.
`python3 -m bench.runs SEED OUT` writes one of them again.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..harness import Bench
from ..measure import output_of
from ..runs.archive import write_archive
from ..runs.plan import PATTERNS, Plan
from ..runs.scenarios import seeded
from ..table import Row, share

RUNS = 500
MEASURING_SEEDS = 1_000_000
TOLERANCE = 0.1


@dataclass(frozen=True)
class Outcome:
    seed: int
    plan: Plan
    said: str
    right: bool  # the first that is accused is a culprit, with its function; in a healthy run, nobody is accused
    prediction_error: float | None  # of the span without the fault, if there is one culprit and it was named


def outcome_of(program: Path, seed: int) -> Outcome:
    run = seeded(seed)
    with tempfile.TemporaryDirectory() as folder:
        anchor = write_archive(Path(folder, "run"), run.world, run.plan.clocks)
        report = output_of([program, "report", anchor, "--format=json", "--jobs=1", "--cache", Path(folder, "cache")])
    findings = json.loads(report)["findings"]
    named = [(finding["kind"], finding["ranks"], finding["function"]) for finding in findings]
    said = "; ".join(f"{kind} {ranks} {function}" for kind, ranks, function in named[:3]) or "nothing"
    if not run.plan.faults:
        return Outcome(seed, run.plan, said, all(kind != "slow_rank" for kind, _, _ in named), None)
    # A pipeline's filling or a master's own work may truly cost more than the culprit.
    accusing = [finding for finding in findings if finding["kind"] == "slow_rank"][:1]
    right = any((one["ranks"], one["function"]) == ([fault.rank], fault.function)
                for one in accusing for fault in run.plan.faults)
    if not right or len(run.plan.faults) > 1:
        return Outcome(seed, run.plan, said, right, None)
    predicted = run.span - (accusing[0]["saving_ns"] or 0)
    return Outcome(seed, run.plan, said, right, predicted / run.span_without_faults - 1)


def list_misses(outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        plan, error = outcome.plan, outcome.prediction_error or 0
        if outcome.right and abs(error) <= TOLERANCE:
            continue
        planted = ", ".join(f"rank {fault.rank} {fault.function} +{fault.extra:.0%} in {len(fault.steps)} steps"
                            for fault in plan.faults)
        got = f"the predicted span is off by {error:+.0%}" if outcome.right else f"found {outcome.said}"
        print(f"bench: seed {outcome.seed} ({plan.pattern}, {plan.ranks} ranks, {plan.steps} steps; "
              f"{planted or 'healthy'}): {got}", file=sys.stderr)


def rates(outcomes: Sequence[Outcome]) -> dict[str, list[bool]]:
    errors = [each.prediction_error for each in outcomes if each.prediction_error is not None]
    return {
        "culprit accused first": [each.right for each in outcomes if each.plan.faults],
        "healthy run accused": [not each.right for each in outcomes if not each.plan.faults],
        f"span predicted within {TOLERANCE:.0%}": [abs(error) <= TOLERANCE for error in errors],
    }


def run(bench: Bench) -> Iterator[Row]:
    first = int(os.environ.get("RANKSIGHT_FIRST_SEED", MEASURING_SEEDS))
    seeds = range(first, first + bench.scaled(RUNS))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(partial(outcome_of, bench.program("ranksight")), seeds))
    list_misses(outcomes)
    # A pattern has too few runs to be held to the targets.
    for pattern in PATTERNS:
        of_pattern = rates([each for each in outcomes if each.plan.pattern == pattern])
        figures = ", ".join(f"{name} {sum(cases)} of {len(cases)}" for name, cases in of_pattern.items())
        print(f"bench: {pattern}: {figures}", file=sys.stderr)
    for (name, cases), bounds in zip(rates(outcomes).items(), ((0.98, 1), (0, 0.01), (1, 1))):
        yield from share(f"`ranksight report`, seeds {seeds[0]:,} to {seeds[-1]:,}: {name}", cases, *bounds)
