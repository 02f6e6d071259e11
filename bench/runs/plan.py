"""What a simulated run does, and the drawing of one by chance."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from .mpi import Network

PATTERNS = ("ring", "halo", "pipeline", "master_workers", "allreduce")
FUNCTIONS = ("compute", "assemble", "smooth", "update_particles", "flux", "apply_boundary")
NOISE = 0.05


@dataclass(frozen=True)
class Fault:
    rank: int
    function: str
    extra: float  # as a share of the function's usual time
    steps: Sequence[int]


@dataclass(frozen=True)
class Clock:
    """At the true time t it reads t + offset + drift * t."""

    offset: int = 0
    drift: float = 0


@dataclass(frozen=True)
class Plan:
    pattern: str
    ranks: int = 8
    steps: int = 30
    work: dict[str, int] = field(default_factory=lambda: {"assemble": 400_000, "compute": 600_000})  # in each step
    faults: Sequence[Fault] = ()
    seed: int = 0  # of the noise
    normal_noise: bool = False  # NOISE is the standard deviation; otherwise it bounds an even spread
    step_function: bool = True
    blocking: bool = False
    message_size: int = 4096
    network: Network = Network()
    reduce_every: int = 0  # steps between all-reduces over the world, on top of the pattern's own; 0 for none
    groups: int = 1  # sub-communicators, in the pattern allreduce
    master_work: float = 0.5  # what the master does while the workers work, as a share of a worker's step
    launch_spread: int = 0  # ranks start up to this much apart
    read_input: int = 0  # what rank 0 alone does before the first step
    clocks: Sequence[Clock] = ()  # by rank; none if all are true


def draw_faults(chance: random.Random, suspects: range, functions: Sequence[str], steps: int) -> list[Fault]:
    """One or two culprits. One in four is slow only in a phase of 30% to 60% of the steps."""
    faults = []
    for rank in chance.sample(suspects, chance.choice((1, 1, 1, 2))):
        length = round(steps * chance.uniform(0.3, 0.6)) if chance.random() < 0.25 else steps
        first = chance.randint(0, steps - length)
        extra = 0.15 / 0.15 ** chance.random()  # 15% to 100%, with the small ones more likely
        faults.append(Fault(rank, chance.choice(functions), extra, range(first, first + length)))
    return faults


def draw_clocks(chance: random.Random, ranks: int) -> list[Clock]:
    skew = chance.choice((0, 100_000, 20_000_000))
    drift = chance.choice((0, 1e-5, 1e-4)) if skew else 0
    return [Clock(chance.randint(-skew, skew), chance.uniform(-drift, drift)) for _ in range(ranks)]


def draw_plan(chance: random.Random, pattern: str, faulty: bool) -> Plan:
    ranks, steps = round(4 * 8 ** chance.random()), chance.randint(20, 100)
    step_length = 200_000 * 25 ** chance.random()
    weights = {name: chance.uniform(1, 4) for name in chance.sample(FUNCTIONS, chance.randint(1, 3))}
    suspects = range(1 if pattern == "master_workers" else 0, ranks)
    return Plan(
        pattern,
        ranks,
        steps,
        work={name: round(step_length * weight / sum(weights.values())) for name, weight in weights.items()},
        faults=draw_faults(chance, suspects, list(weights), steps) if faulty else (),
        seed=chance.getrandbits(32),
        normal_noise=chance.random() < 0.5,
        step_function=chance.random() < 0.5,
        blocking=chance.random() < 0.5,
        message_size=chance.choice((1024, 8192, 32_768, 131_072)),
        network=Network(chance.randint(1000, 5000), chance.uniform(5, 25)),
        reduce_every=chance.choice((0, 0, 1, 10)),
        groups=chance.choice((1, 2)),
        master_work=chance.uniform(0.1, 0.9),
        launch_spread=round(step_length * chance.choice((0, 1, 5))),
        read_input=round(step_length * chance.choice((0, 2, 10)) * chance.random()),
        clocks=draw_clocks(chance, ranks),
    )
