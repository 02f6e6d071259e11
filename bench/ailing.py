"""Draws runs of programs/ailments.c from seeds."""

import random
from dataclasses import dataclass

# In these every rank waits for all others in each step.
GLOBAL = ("fence", "ibarrier", "reduce_bcast", "allreduce")
# In these a rank waits for its neighbours.
LOCAL = ("halo_1d", "halo_2d", "waitall_1d", "waitall_2d", "testany", "testsome", "iprobe", "probe", "persistent",
         "neighbours", "pscw")
# In these a rank can be a step or more ahead, so only a lasting delay makes it wait.
LOOSE = ("overlap", "ibcast", "silent")
PATTERNS = LOCAL + GLOBAL + LOOSE

MILLISECONDS_OF_WORK = 350


@dataclass(frozen=True)
class Ailment:
    name: str
    kind: str | None  # of the right finding
    patterns: tuple[str, ...] = PATTERNS
    least_ranks: int = 2
    most_ranks: int = 8


HEALTHY = Ailment("healthy", None)
SLOW_RANK = Ailment("slow_rank", "slow_rank")
WANDERING = Ailment("wandering", "wandering_delay", GLOBAL + LOCAL, 4)

# Seeds take these in turn. Those that keep the processor busy have few ranks, for the sake of two cores.
AILMENTS = (
    SLOW_RANK,
    Ailment("most_slow", "imbalance", least_ranks=4),
    Ailment("chain", "serialisation", GLOBAL, 3),
    Ailment("root_solves", "serial_phase", GLOBAL + LOCAL, 3),
    WANDERING,
    Ailment("tiny_sends", "tiny_messages", GLOBAL, most_ranks=4),
    Ailment("wide_halo", "bandwidth_bound", GLOBAL, most_ranks=4),
    Ailment("own_writes", "io_bound", GLOBAL, most_ranks=4),
    SLOW_RANK,
    Ailment("ramp", "imbalance", least_ranks=4),
    Ailment("token_ring", "serialisation", GLOBAL, 3),
    SLOW_RANK,
    Ailment("idle_ranks", "imbalance", least_ranks=4),
    Ailment("tiny_allreduces", "tiny_messages", GLOBAL, most_ranks=4),
    SLOW_RANK,
    Ailment("coupled", "imbalance", GLOBAL, 4),
    Ailment("turns", "serialisation", GLOBAL, 3),
    Ailment("master", "serial_phase", ("silent",), 4),
    SLOW_RANK,
    Ailment("transposes", "bandwidth_bound", GLOBAL, most_ranks=4),
    Ailment("moving_load", "imbalance", GLOBAL, 4),
    Ailment("wavefront", "serialisation", GLOBAL, 4),
    SLOW_RANK,
    WANDERING,
    Ailment("tiny_puts", "tiny_messages", GLOBAL, most_ranks=2),
    Ailment("joint_writes", "io_bound", GLOBAL, most_ranks=4),
)


@dataclass(frozen=True)
class Case:
    ailment: Ailment
    pattern: str
    ranks: int
    steps: int
    culprit: int
    severity: float
    seed: int

    def arguments(self) -> list[str]:
        work = MILLISECONDS_OF_WORK / self.steps
        return [self.ailment.name, self.pattern, str(self.steps), f"{work:.1f}", str(self.culprit),
                f"{self.severity:.2f}", str(self.seed)]


def drawn(ailment: Ailment, patterns: tuple[str, ...], seed: int) -> Case:
    chance = random.Random(f"{ailment.name} {seed}")
    ranks = chance.randint(ailment.least_ranks, ailment.most_ranks)
    return Case(ailment, chance.choice(patterns), ranks, chance.randint(18, 44), chance.randrange(ranks),
                chance.uniform(0.6, 1.5), seed)


def ailing(seed: int) -> Case:
    ailment = AILMENTS[seed % len(AILMENTS)]
    return drawn(ailment, ailment.patterns, seed)


def healthy(seed: int) -> Case:
    """Seeds take the patterns in turn."""
    return drawn(HEALTHY, (PATTERNS[seed % len(PATTERNS)],), seed)
