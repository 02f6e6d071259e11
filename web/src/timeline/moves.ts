// Ways to move through the run.
import { signal } from "@preact/signals";
import type { Hit } from "../data/answers";
import { ask, problem } from "../data/api";
import { laneCount, lanes, pinned } from "../data/loads";
import { change, timeWindow, times, view } from "../data/view";

export function laneWindow(first: number, count: number): { first: number; count: number } {
  const whole = Math.max(1, Math.min(laneCount.value, Math.round(count)));
  const start = Math.max(0, Math.min(laneCount.value - whole, Math.round(first)));
  return { first: start, count: whole === laneCount.value ? 0 : whole };
}

// `anchor`, from 0 to 1, stays where it is.
export function zoomTime(factor: number, anchor = 0.5): void {
  const length = times.value.until - times.value.from;
  change(timeWindow(times.value.from + anchor * length * (1 - factor), length * factor), true);
}

export function zoomLanes(factor: number, anchor = 0.5): void {
  const { first, count } = lanes.value;
  const next = factor < 1 ? Math.floor(count * factor) : Math.ceil(count * factor);
  change(laneWindow(first + anchor * (count - next), next), true);
}

// By shares of what is in view.
export function pan(across: number, down: number): void {
  const length = times.value.until - times.value.from;
  const { first, count } = lanes.value;
  const rows = Math.sign(down) * Math.ceil(Math.abs(down) * count);
  change({ ...timeWindow(times.value.from + across * length, length), ...laneWindow(first + rows, count) }, true);
}

export const lastHit = signal<(Hit & { name: string }) | null>(null);

// From the last hit if that is in view, else from the edge of the view; round the end of the run if need be.
export async function goToHit(back: boolean): Promise<void> {
  const { mark: name, ranks } = view.value;
  if (!name) return;
  const { from, until } = times.value;
  const last = lastHit.value;
  const goesOn = last?.name === name && last.begin_ns >= from && last.begin_ns < until;
  const search = (at: number, lane: number) => ask<Hit>("next", { name, ranks, at, lane, back: Number(back) });
  let hit = await (goesOn ? search(last.begin_ns, last.lane) : search(back ? until : from, -1));
  if (!hit.found) hit = await search(back ? Number.MAX_SAFE_INTEGER : 0, -1);
  if (!hit.found) {
    problem.value = "These ranks never call that function.";
    return;
  }
  lastHit.value = { ...hit, name };
  pinned.value = { lane: hit.lane, at: hit.begin_ns };
  const length = Math.max(20, hit.end_ns - hit.begin_ns);
  const count = Math.min(lanes.value.count, 24);
  change({ ...timeWindow(hit.begin_ns - 4 * length, 9 * length), ...laneWindow(hit.place - count / 2, count) });
}
