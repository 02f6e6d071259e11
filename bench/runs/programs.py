"""The simulated programs: start-up, then steps of one of five patterns."""

import math
import random
from collections.abc import Sequence

from .mpi import ANY_SOURCE, Blocking, Communicator, Process, World
from .plan import NOISE, Plan

TASK, RESULT = 1, 2


class Program:
    """Of one rank. It draws the same noise whatever the faults are."""

    def __init__(self, plan: Plan, process: Process, group: Communicator) -> None:
        self.plan = plan
        self.process = process
        self.rank = process.rank
        self.everyone = process.world.communicators[0]
        self.group = group
        self.chance = random.Random(f"{plan.seed} {self.rank}")
        self.faults = [fault for fault in plan.faults if fault.rank == self.rank]
        self.step = 0

    def main(self) -> Blocking:
        plan, process = self.plan, self.process
        process.now = self.chance.randint(0, plan.launch_spread)
        process.enter("main")
        self.work("setup", sum(plan.work.values()) / 2)
        if self.rank == 0 and plan.read_input:
            self.work("read_input", plan.read_input)
        yield from process.collective("MPI_Bcast", self.everyone, 1024)
        yield from process.collective("MPI_Barrier", self.everyone)
        for self.step in range(plan.steps):
            if plan.step_function:
                process.enter("step")
            yield from getattr(self, plan.pattern)()
            if plan.reduce_every and (self.step + 1) % plan.reduce_every == 0:
                yield from process.collective("MPI_Allreduce", self.everyone, 8)
            if plan.step_function:
                process.leave("step")
        yield from process.collective("MPI_Barrier", self.everyone)
        process.leave("main")

    def work(self, name: str, usual: float) -> None:
        noise = self.chance.gauss(0, NOISE) if self.plan.normal_noise else self.chance.uniform(-NOISE, NOISE)
        extra = sum(fault.extra for fault in self.faults if fault.function == name and self.step in fault.steps)
        self.process.work(name, round(usual * (1 + noise) * (1 + extra)))

    def compute(self, part: slice = slice(None)) -> None:
        for name, usual in list(self.plan.work.items())[part]:
            self.work(name, usual)

    def shift(self, source: int | None, to: int | None, tag: int, sends_first: bool) -> Blocking:
        for sending in (sends_first, not sends_first):
            if sending and to is not None:
                yield from self.process.send(self.everyone, to, tag, self.plan.message_size)
            elif not sending and source is not None:
                yield from self.process.recv(self.everyone, source, tag)

    def exchange(self, shifts: Sequence[tuple[int | None, int | None, int]]) -> Blocking:
        """A shift is a source, a target and this rank's place along it. Without blocking, work overlaps messages."""
        process, size = self.process, self.plan.message_size
        if self.plan.blocking:
            self.compute()
            for tag, (source, to, place) in enumerate(shifts):
                yield from self.shift(source, to, tag, sends_first=place % 2 == 0)
            return
        self.compute(slice(2))
        requests = [process.irecv(self.everyone, source, tag)
                    for tag, (source, _, _) in enumerate(shifts) if source is not None]
        requests += [process.isend(self.everyone, to, tag, size)
                     for tag, (_, to, _) in enumerate(shifts) if to is not None]
        self.compute(slice(2, None))
        yield from process.waitall(requests)

    def ring(self) -> Blocking:
        return self.exchange([((self.rank - 1) % self.plan.ranks, (self.rank + 1) % self.plan.ranks, self.rank)])

    def halo(self) -> Blocking:
        """On a grid with edges, whose last row may be short."""
        width = math.isqrt(self.plan.ranks)
        y, x = divmod(self.rank, width)

        def at(column: int, row: int) -> int | None:
            rank = row * width + column
            return rank if 0 <= column < width and 0 <= rank < self.plan.ranks else None

        ways = ((1, 0), (-1, 0), (0, 1), (0, -1))
        return self.exchange([(at(x - dx, y - dy), at(x + dx, y + dy), x if dx else y) for dx, dy in ways])

    def pipeline(self) -> Blocking:
        if self.rank > 0:
            yield from self.process.recv(self.everyone, self.rank - 1, TASK)
        self.compute()
        if self.rank + 1 < self.plan.ranks:
            yield from self.process.send(self.everyone, self.rank + 1, TASK, self.plan.message_size)

    def master_workers(self) -> Blocking:
        plan, process = self.plan, self.process
        if self.rank > 0:
            yield from process.recv(self.everyone, 0, TASK)
            self.compute()
            yield from process.send(self.everyone, 0, RESULT, plan.message_size)
            return
        step_length, workers = sum(plan.work.values()), range(1, plan.ranks)
        self.work("make_tasks", step_length / 5)
        for worker in workers:
            yield from process.send(self.everyone, worker, TASK, 512)
        self.work("write_results", step_length * plan.master_work)
        for _ in workers:
            yield from process.recv(self.everyone, ANY_SOURCE, RESULT)
            self.work("merge", step_length / 10 / len(workers))

    def allreduce(self) -> Blocking:
        self.compute(slice(2))
        yield from self.process.collective("MPI_Allreduce", self.group, self.plan.message_size)
        self.compute(slice(2, None))


def simulate(plan: Plan) -> World:
    world = World(plan.ranks, plan.network)
    groups = [world.split(range(first, plan.ranks, plan.groups)) for first in range(plan.groups)]
    world.run(lambda process: Program(plan, process, groups[process.rank % plan.groups]).main())
    return world
