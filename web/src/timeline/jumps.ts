// From what names a place to that place on the timeline.
import type { Call, Hit, Lanes, Lengths, Link, Transfer } from "../data/answers";
import { type Parameters, ask, problem } from "../data/api";
import { type Spot, hasTimeline, laneList, lanes, pinned } from "../data/loads";
import { scope, selection, someLanes } from "../data/tables";
import { type View, change, noChoice, span, timeWindow, times, view } from "../data/view";
import { laneWindow } from "./moves";

const mostLegibleLanes = 32;

export const pin = ({ lane, at, depth }: Spot) => ({ lane, at, callDepth: depth });

// The changes that make a lane or a rank easy to see, with the `other` lane if it is near. A filter that leaves it out
// is dropped.
export async function lanesAround(wanted: Parameters, other = -1): Promise<Partial<View>> {
  let list = laneList.value;
  let found = await ask<Lanes>("lanes", { ...list, ...wanted });
  const isFilteredOut = found.place === null;
  if (isFilteredOut) found = await ask<Lanes>("lanes", { ...(list = { ...list, ranks: "" }), ...wanted });
  if (found.place === null) return {};
  const otherPlace = other < 0 ? null : (await ask<Lanes>("lanes", { ...list, lane: other })).place;
  const places = otherPlace !== null && Math.abs(otherPlace - found.place) < 200 ? [found.place, otherPlace] : [found.place];
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const { first, count } = lanes.value;
  if (!isFilteredOut && count <= mostLegibleLanes && first <= least && most < first + count) return {};
  const shown = Math.max(most - least + 3, isFilteredOut ? mostLegibleLanes : Math.min(count, mostLegibleLanes));
  return { ranks: String(list.ranks), ...laneWindow((least + most + 1 - shown) / 2, shown, found.count) };
}

function timesAround(begin: number, end: number, margin: number): Partial<View> {
  const length = Math.max(20, end - begin);
  return timeWindow(begin - margin * length, (2 * margin + 1) * length);
}

export function timesOf(call: Call, at: number): [number, number] {
  const own = call.stack[call.depth - 1];
  return [own?.begin_ns ?? at, own?.end_ns ?? at];
}

// Neither a depth nor an unticked function may hide what is gone to.
const inSight = { depth: 0, hidden: "" };

export async function goToHit(hit: Hit, more: Partial<View> = {}): Promise<void> {
  const spot = { lane: hit.lane, at: hit.begin_ns, depth: hit.depth };
  change({ ...inSight, ...pin(spot), ...timesAround(hit.begin_ns, hit.end_ns, 2), ...(await lanesAround({ lane: hit.lane })), ...more });
}

async function goToCall(lane: number, at: number, more: Partial<View>): Promise<void> {
  const call = await ask<Call>("call", { lane, at });
  const [begin, end] = timesOf(call, at);
  // What has no call around it is shown among its neighbours.
  const around = end > begin ? timesAround(begin, end, 2) : timesAround(at, at + span.value / 1000, 2);
  change({ ...inSight, ...pin({ lane, at, depth: 0 }), ...around, ...(await lanesAround({ lane })), ...more });
}

// Both ends stay in view.
export async function followLink({ lane, at_ns: at }: Link): Promise<void> {
  const here = timesOf(await ask<Call>("call", { ...pinned.value }), view.at.value);
  const there = timesOf(await ask<Call>("call", { lane, at }), at);
  const around = timesAround(Math.min(here[0], there[0]), Math.max(here[1], there[1]), 0.3);
  change({ ...inSight, ...noChoice, ...pin({ lane, at, depth: 0 }), ...around, ...(await lanesAround({ lane }, view.lane.value)) });
}

export async function selectionOfView(): Promise<Partial<View>> {
  const selectedRanks = someLanes.value ? (await ask<Lanes>("lanes", someLanes.value)).ranks : view.ranks.value;
  return { selectedFrom: times.value.from, selectedUntil: times.value.until, selectedRanks };
}

// What the tables are about becomes the selection, so that they stay as they are while the timeline moves.
const keptTables = async () => (selection.value ? {} : selectionOfView());

// To the longest of the tables' calls that `which` narrows them to.
export async function goToLongest(which: Parameters, more: Partial<View> = {}): Promise<void> {
  if (!hasTimeline.value) return change(more);
  const among = { ...scope.value, ...("ranks" in which ? { count: "" } : {}), ...which };
  const { count, max_ns } = await ask<Lengths>("lengths", among);
  if (count > 0) return goToHit(await ask<Hit>("next", { ...among, shortest: max_ns }), { ...(await keptTables()), ...more });
  // It began earlier, and lasts into the tables' time.
  const earlier = await ask<Hit>("next", { ...among, from: "", until: "", at: scope.value.from ?? 0, back: 1 });
  return earlier.found ? goToHit(earlier, { ...(await keptTables()), ...more }) : change(more);
}

// To the first of the tables' transfers that `which` narrows them to.
export async function goToTransfer(which: Parameters, more: Partial<View> = {}): Promise<void> {
  const { found, lane, at_ns } = hasTimeline.value ? await ask<Transfer>("transfer", { ...scope.value, ...which }) : ({} as Transfer);
  if (found) return goToCall(lane, at_ns, { ...(await keptTables()), ...more });
  problem.value = hasTimeline.value ? "None of these is on the timeline here." : "";
  return change(more);
}

const laneOf = async (rank: number) => (await ask<Lanes>("lanes", { rank })).lane;

export async function goToRank(rank: number): Promise<void> {
  const lane = hasTimeline.value ? await laneOf(rank) : null;
  if (lane !== null) change({ expanded: lane, ...(await keptTables()), ...(await lanesAround({ lane })) });
}

export async function goToLastCall(rank: number, more: Partial<View>): Promise<void> {
  const lane = await laneOf(rank);
  if (lane === null) return;
  const { depth, previous_ns } = await ask<Call>("call", { lane, at: span.value - 1 });
  const at = depth > 0 ? span.value - 1 : previous_ns ?? 0;
  change({ ...more, ...pin({ lane, at, depth: 0 }), ...(await lanesAround({ lane })) });
}
