"""Runs together with the truth about them."""

import random
from dataclasses import asdict, dataclass, replace

from .mpi import World
from .plan import PATTERNS, Fault, Plan, draw_plan
from .programs import simulate

HEALTHY_SHARE = 0.3
LEAST_DELAY = 0.02  # of the span; a run whose fault costs less is drawn again


@dataclass(frozen=True)
class Run:
    plan: Plan
    world: World
    span: int
    span_without_faults: int  # with the same noise

    def truth(self) -> dict[str, object]:
        return {"span_ns": self.span, "span_without_faults_ns": self.span_without_faults,
                "waits_ns": asdict(self.world.waits), **asdict(self.plan)}


def run_of(plan: Plan) -> Run:
    world = simulate(plan)
    return Run(plan, world, world.span(), (simulate(replace(plan, faults=())) if plan.faults else world).span())


def seeded(seed: int) -> Run:
    """Healthy, or with one or two culprits that really delay it."""
    chance = random.Random(seed)
    faulty = chance.random() >= HEALTHY_SHARE
    while True:
        run = run_of(draw_plan(chance, PATTERNS[seed % len(PATTERNS)], faulty))
        if not faulty or run.span >= (1 + LEAST_DELAY) * run.span_without_faults:
            return run


def harmless(seed: int) -> Run:
    """A worker does half as much again, and is still done before the master asks for its result."""
    chance = random.Random(seed)
    plan = replace(draw_plan(chance, "master_workers", False), master_work=2.5, message_size=1024)
    fault = Fault(chance.randrange(1, plan.ranks), chance.choice(list(plan.work)), 0.5, range(plan.steps))
    return run_of(replace(plan, faults=[fault]))


def wandering(seed: int) -> Run:
    """In every step another rank takes twice as long in the largest function."""
    chance = random.Random(seed)
    plan = replace(draw_plan(chance, "allreduce", False), groups=1)
    function, order = max(plan.work, key=plan.work.__getitem__), chance.sample(range(plan.ranks), plan.ranks)
    faults = [Fault(rank, function, 1, range(turn, plan.steps, plan.ranks)) for turn, rank in enumerate(order)]
    return run_of(replace(plan, faults=faults))


def few_steps(seed: int) -> Run:
    """In three steps, apart from each other, one rank takes ten times as long in the largest function."""
    chance = random.Random(seed)
    plan = draw_plan(chance, chance.choice(("ring", "halo", "allreduce")), False)
    steps = sorted(chance.sample(range(2, plan.steps, 4), 3))
    fault = Fault(chance.randrange(plan.ranks), max(plan.work, key=plan.work.__getitem__), 9, steps)
    return run_of(replace(plan, faults=[fault]))


SCENARIOS = {scenario.__name__: scenario for scenario in (seeded, harmless, wandering, few_steps)}
