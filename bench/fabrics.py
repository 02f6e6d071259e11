"""Made-up fabric tests, from a model unlike that of make_mpigraph.py, so that the diagnosis is not fitted to one."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Table = list[list[float]]


@dataclass(frozen=True)
class Fault:
    kind: str  # as `ranksight report` names it
    nodes: tuple[int, ...]
    share: float  # of the bandwidth that is left

    def slows(self, sender: int, receiver: int) -> bool:
        if self.kind == "slow_sender":
            return sender in self.nodes
        if self.kind == "slow_link":
            return {sender, receiver} == set(self.nodes)
        return (sender in self.nodes) != (receiver in self.nodes)


def mpigraph_text(hosts: Sequence[str], send: Table, recv: Table | None = None, size: str = "1048576") -> str:
    """What mpiGraph prints. Without `recv`, each receiver measures what its sender did."""
    labels = [f"{host}:{rank}" for rank, host in enumerate(hosts)]
    lines = ["START mpiGraph v1.5", f"MsgSize\t{size}", "Times\t10", "Window\t10", f"Procs\t{len(hosts)}", "",
             "Gathering results"]
    for title, word, table in (("Send", "to", send), ("Recv", "from", recv or [list(row) for row in zip(*send)])):
        lines += ["", f"{title} max\t{max(max(row) for row in table):f}", "", "\t".join([title, *labels, ""])]
        for label, row in zip(labels, table):
            lines.append("\t".join([f"{label} {word}", *(f"{cell:.3f}" for cell in row), ""]))
    return "\n".join([*lines, "END mpiGraph", ""])


def torus_speeds(nodes: int, rng: random.Random) -> Callable[[int, int], float]:
    """Bandwidth that falls with the hops on a two-dimensional torus, of nodes that differ a little."""
    width = max(2, math.isqrt(nodes))
    height = -(-nodes // width)
    per_hop = rng.uniform(0, 0.25) / (width / 2 + height / 2)
    quality = [rng.gauss(1, 0.01) for _ in range(nodes)]

    def speed(one: int, other: int) -> float:
        across, down = abs(one % width - other % width), abs(one // width - other // width)
        hops = min(across, width - across) + min(down, height - down)
        return (1 - per_hop * hops) * min(quality[one], quality[other])

    return speed


def torus_fabric(nodes: int, ranks_per_node: int, noise: float, faults: Sequence[Fault], seed: int) -> str:
    rng = random.Random(seed)
    speed, ranks = torus_speeds(nodes, rng), range(nodes * ranks_per_node)

    def cell(sender: int, receiver: int) -> float:
        one, other = sender // ranks_per_node, receiver // ranks_per_node
        if one == other:
            return 0 if sender == receiver else 9000 * rng.lognormvariate(0, noise)
        share = min((fault.share for fault in faults if fault.slows(one, other)), default=1)
        jam = rng.uniform(0.75, 0.95) if rng.random() < 0.02 else 1
        return 6000 / ranks_per_node * speed(one, other) * share * jam * rng.lognormvariate(0, noise)

    hosts = [f"node{rank // ranks_per_node + 1}" for rank in ranks]
    return mpigraph_text(hosts, [[cell(sender, receiver) for receiver in ranks] for sender in ranks])
