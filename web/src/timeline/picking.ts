// Picking a call by key. The first key picks what is in the middle of the view.
import type { Call, Lanes } from "../data/answers";
import { ask } from "../data/api";
import { type Spot, frame, laneList, lanes, pinned } from "../data/loads";
import { change, noChoice, timeWindow, times } from "../data/view";
import { followLink, lanesAround, pin } from "./jumps";
import { inTurn } from "./search";

async function pick(spot: Spot): Promise<void> {
  const { from, until } = times.value;
  const centred = spot.at < from || spot.at >= until ? timeWindow(spot.at - (until - from) / 2, until - from) : {};
  change({ ...noChoice, ...pin(spot), ...centred, ...(await lanesAround({ lane: spot.lane })) }, true);
}

const moving = (to: (spot: Spot) => Promise<Spot | null>) => () => inTurn(async () => {
  const lane = frame.value?.answer.first_lanes[0];
  const middle = lane === undefined ? null : { lane, at: Math.floor((times.value.from + times.value.until) / 2), depth: 0 };
  const spot = pinned.value ? await to(pinned.value) : middle;
  if (spot) await pick(spot);
});

export const pickInTime = (side: "previous_ns" | "next_ns") => moving(async (spot) => {
  const at = (await ask<Call>("call", { ...spot }))[side];
  return at === null ? null : { lane: spot.lane, at, depth: 0 };
});

export const pickInLanes = (by: number) => moving(async (spot) => {
  const place = (await ask<Lanes>("lanes", { ...laneList.value, lane: spot.lane })).place ?? lanes.value.first;
  const { lane } = await ask<Lanes>("lanes", { ...laneList.value, place: Math.max(0, place + by) });
  return lane === null ? null : { lane, at: spot.at, depth: 0 };
});

export const pickInStack = (by: number) => moving(async (spot) => {
  const { depth, stack } = await ask<Call>("call", { ...spot });
  return { ...spot, depth: Math.max(1, Math.min(stack.length, depth + by)) };
});

export const followFirstLink = () => inTurn(async () => {
  const link = pinned.value && (await ask<Call>("call", { ...pinned.value, links: 1 })).links[0];
  if (link) await followLink(link);
});
