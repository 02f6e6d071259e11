"""Measurements beside their targets."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from .measure import Cost

Clock = Literal["wall", "CPU"]

MEGABYTE = 10**6


@dataclass(frozen=True)
class Row:
    work: str
    baseline: str
    measured: str
    baseline_measured: str
    ratio: str
    target: str
    met: bool


def seconds(cost: Cost, clock: Clock) -> float:
    return cost.wall if clock == "wall" else cost.cpu


def times(ours: Cost, theirs: Cost, clock: Clock) -> tuple[str, str]:
    return f"{seconds(ours, clock):.3f} s {clock}", f"{seconds(theirs, clock):.3f} s {clock}"


def faster(work: str, ours: Cost, baseline: str, theirs: Cost, *, at_least: float, clock: Clock = "wall") -> Row:
    ratio = seconds(theirs, clock) / seconds(ours, clock)
    target = f"at least {at_least:g}x"
    return Row(work, baseline, *times(ours, theirs, clock), f"{ratio:.1f}x as fast", target, ratio >= at_least)


def no_slower(work: str, ours: Cost, baseline: str, theirs: Cost, *, at_most: float, clock: Clock = "wall") -> Row:
    ratio = seconds(ours, clock) / seconds(theirs, clock)
    target = f"at most {at_most:g}x"
    return Row(work, baseline, *times(ours, theirs, clock), f"{ratio:.2f}x the time", target, ratio <= at_most)


def memory(work: str, ours: Cost, *, under_mb: int) -> Row:
    peak = ours.peak / MEGABYTE
    return Row(work, "", f"{peak:.0f} MB peak", "", "", f"under {under_mb} MB", peak < under_mb)


def share(work: str, cases: Sequence[bool], least: float = 0, most: float = 1) -> Iterator[Row]:
    if cases:
        rate = sum(cases) / len(cases)
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}"
        measured = f"{sum(cases)} of {len(cases)}"
        yield Row(work, "", measured, "", f"{rate:.1%}", target, least <= rate <= most)


def result_of(row: Row) -> str:
    if row.target in ("", "none"):
        return ""
    return "met" if row.met else "missed"


def markdown(rows: list[Row]) -> str:
    header = ["Work", "Baseline", "Measured", "Baseline measured", "Ratio", "Target", "Result"]
    body = [[*astuple(row)[:-1], result_of(row)] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *body])
