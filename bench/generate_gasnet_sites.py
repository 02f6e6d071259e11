#!/usr/bin/env python3
"""Writes a synthetic GASNet-EX trace whose events are spread at random over many source lines.

The mix of lines is that of a stencil code: 43% gets, 20% puts, 21% barrier lines and 16% syncs. One source line in 50
is a barrier; each of the others is a get or a put, with both local and remote peers.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

SITES_PER_FILE = 100
SITES_PER_BARRIER = 50
SIZES = (4, 8, 8, 8, 16, 96, 152, 512, 1000, 2048, 15288)
LINES_PER_TURN = 200  # that a node writes before the next one does


def make_sites(count: int, chance: random.Random) -> list[str]:
    sites, line = [], 0
    for index in range(count):
        file, place = divmod(index, SITES_PER_FILE)
        line = (line if place else 20) + chance.randint(1, 20)
        sites.append(f"[src/m{file // 20}/part_{file}.c:{line}]")
    chance.shuffle(sites)
    return sites


def in_turn(sites: list[str], chance: random.Random) -> Iterator[str]:
    """Every site once, then any."""
    yield from sites
    while True:
        yield from chance.choices(sites, k=4096)


class Program:
    def __init__(self, sites: int, nodes: int, chance: random.Random) -> None:
        every = make_sites(sites, chance)
        barriers = max(1, sites // SITES_PER_BARRIER)
        puts = barriers + (sites - barriers) // 3
        self.barriers = in_turn(every[:barriers], chance)
        self.puts = in_turn(every[barriers:puts], chance)
        self.gets = in_turn(every[puts:], chance)
        self.nodes = nodes
        self.chance = chance

    def transfer(self, site: str, name: str, node: int) -> str:
        peer = int(self.chance.random() * self.nodes)
        local = "_LOCAL" if peer // 4 == node // 4 else ""
        return f"{site} ({name[0]}) {name}{local}: sz = {self.chance.choice(SIZES):6},  peer = TM0:{peer}"

    def step(self, node: int) -> Iterator[tuple[int, str]]:
        """Lines, each with the microseconds since the one before."""
        for _ in range(3):
            site = next(self.puts)
            yield 5, self.transfer(site, "PUT_NB", node)
        for _ in range(6):
            yield 3, self.transfer(next(self.gets), "GET", node)
        for _ in range(2):
            yield 9, f"{site} (S) WAIT_SYNCNB_ALL: waittime = {self.chance.uniform(1, 8):6.3f}us"
        site, wait = next(self.barriers), self.chance.uniform(1, 2000)
        yield 2, f"{site} (B) BARRIER_NOTIFY(team=GASNET_TEAM_ALL,id=0,flags=1)"
        yield 15, f"{site} (B) BARRIER_NOTIFYWAIT: notify-wait interval = {self.chance.uniform(1, 14):6.3f}us"
        yield int(wait) + 2, f"{site} (B) BARRIER_WAIT: waittime = {wait:6.3f}us"


def node_turns(node: int, program: Program) -> Iterator[str]:
    name, nodes, now = f"{node}({0x5D90A740 + 4096 * node:x})", program.nodes, 100
    yield (
        f"{node}> Program ./sites (pid={1000 + node}) starting on node{node // 4} at: Mon Jan  1 00:00:00 2024\n"
        f"{node}> GASNET_TRACEMASK: GPSBNH\n"
        f"{name} 0.000100s> (U) GASNET_TRACE_MAGIC: I am thread {node} of {nodes}, "
        f"on node {node} of {nodes}, in job <UPC:sites>\n"
    )
    while True:
        lines: list[str] = []
        while len(lines) < LINES_PER_TURN:
            for pause, text in program.step(node):
                now += pause
                lines.append(f"{name} {now / 1e6:.6f}s> {text}\n")
        yield "".join(lines)


def write(out: TextIO, nodes: range, program: Program, size: float) -> None:
    turns = [node_turns(node, program) for node in nodes]
    while size > 0:
        size -= sum(out.write(next(turn)) for turn in turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bytes", type=float, default=2e8, help="about how much to write in all")
    parser.add_argument("--nodes", type=int, default=16)
    parser.add_argument("--sites", type=int, default=50_000, help="distinct source lines, at least 4")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("out", help="a %% stands for the node, and gives a file for each")
    options = parser.parse_args()
    if options.sites < 4 or options.nodes < 1:
        parser.error("at least 4 sites and 1 node are needed")
    program = Program(options.sites, options.nodes, random.Random(options.seed))
    every = range(options.nodes)
    files = [range(node, node + 1) for node in every] if "%" in options.out else [every]
    for nodes in files:
        with Path(options.out.replace("%", str(nodes[0]))).open("w") as out:
            write(out, nodes, program, options.bytes / len(files))


if __name__ == "__main__":
    main()
