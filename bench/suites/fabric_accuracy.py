"""How often `ranksight report` is right about made-up fabrics. Each miss is listed on standard error.

$RANKSIGHT_FIRST_SEED picks the fabrics. Tune on seeds from 0, and keep the default ones for measuring.
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from ..fabrics import Fault, torus_fabric
from ..harness import Bench
from ..measure import output_of
from ..table import Row, share
from .verdict_accuracy import MEASURING_SEEDS

FABRICS = 400
KINDS = ("slow_node", "slow_sender", "slow_link", "slow_group")

Accusation = tuple[str, frozenset[str]]


def planted(nodes: int, rng: random.Random) -> list[Fault]:
    """None in a third of the fabrics, else one or two that share no node."""
    left = rng.choice((0.7, rng.uniform(0.2, 0.7)))
    free, faults = list(range(nodes)), []
    for kind in sorted(rng.sample(KINDS, rng.choice((0, 1, 2))), key=lambda kind: kind != "slow_group"):
        if kind == "slow_group":
            size = rng.randint(3, nodes // 4)
            members = free[rng.randrange(nodes - size):][:size]
        else:
            members = rng.sample(free, 2 if kind == "slow_link" else 1)
        free = [node for node in free if node not in members]
        faults.append(Fault(kind, tuple(members), left))
    return faults


def generator_flags(faults: list[Fault]) -> list[str]:
    flags = []
    for fault in faults:
        where = f"{fault.nodes[0]}-{fault.nodes[-1]}" if fault.kind == "slow_group" else ",".join(map(str, fault.nodes))
        flags += [f"--{fault.kind.replace('_', '-')}={where}", f"--factor={fault.share}"]
    return flags


def accusations(kind: str, hosts: list[str]) -> set[Accusation]:
    singly = kind in ("slow_node", "slow_sender")
    return {(kind, frozenset([host])) for host in hosts} if singly else {(kind, frozenset(hosts))}


def outcome_of(program: Path, generator: Path, seed: int) -> tuple[set[Accusation], set[Accusation]]:
    """What was planted, and what was found. Even seeds are trees, and odd ones tori."""
    rng = random.Random(seed)
    nodes, per_node = rng.choice((16, 24, 40, 64, 100, 150)), rng.choice((1, 1, 2, 4))
    noise, faults = rng.uniform(0.005, 0.04), planted(nodes, rng)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fabric.out")
        if seed % 2:
            path.write_text(torus_fabric(nodes, per_node, noise, faults, seed))
        else:
            shape = f"--leaf={rng.choice((4, 8, 16, 32))} --pod={rng.choice((2, 4, 8))}".split()
            output_of([sys.executable, generator, path, f"--nodes={nodes}", f"--ppn={per_node}", f"--seed={seed}",
                       f"--noise={noise}", f"--contention={rng.uniform(0, 0.12)}", *shape, *generator_flags(faults)])
        findings = json.loads(output_of([program, "report", path, "--format=json", "--jobs=1"]))["findings"]
    wanted = [accusations(fault.kind, [f"node{node + 1}" for node in fault.nodes]) for fault in faults]
    found = [accusations(finding["kind"], finding["hosts"]) for finding in findings if finding["kind"] in KINDS]
    right, said = set[Accusation]().union(*wanted), set[Accusation]().union(*found)
    if right != said:
        missed, invented = ([(kind, sorted(hosts)[:4]) for kind, hosts in of] for of in (right - said, said - right))
        print(f"bench: seed {seed} ({nodes} nodes of {per_node} ranks, noise {noise:.1%}, "
              f"{[round(fault.share, 2) for fault in faults]}): missed {missed}, invented {invented}", file=sys.stderr)
    return right, said


def run(bench: Bench) -> Iterator[Row]:
    first = int(os.environ.get("RANKSIGHT_FIRST_SEED", MEASURING_SEEDS))
    seeds = range(first, first + bench.scaled(FABRICS))
    judge = partial(outcome_of, bench.program("ranksight"), bench.shared_file("formats/mpigraph/make_mpigraph.py"))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(judge, seeds))
    work = f"`ranksight report`, fabrics {seeds[0]:,} to {seeds[-1]:,}"
    yield from share(f"{work}: planted fault found", [one in said for right, said in outcomes for one in right], 0.98)
    yield from share(f"{work}: healthy fabric accused", [bool(said) for right, said in outcomes if not right], 0, 0.01)
