// The answers that the timeline and the side column keep up to date.
import { computed, signal } from "@preact/signals";
import type * as answers from "./answers";
import type { Parameters } from "./api";
import { follow } from "./follow";
import { type Frame, decodeFrame } from "./frame";
import { run, times, view } from "./view";

export const status = signal<answers.Status | null>(null);

// For the questions whose answers grow once the run is judged.
export const judged = computed(() => Number(status.value?.judged ?? false));

// Of the timeline's lanes, in CSS pixels.
export const plotSize = signal({ width: 0, height: 0 });

// Depth 0 is the innermost call there.
export interface Spot { lane: number; at: number; depth: number }
export const hovered = signal<Spot | null>(null);
export const pinned = computed((): Spot | null =>
  view.lane.value < 0 ? null : { lane: view.lane.value, at: view.at.value, depth: view.callDepth.value });

// Up to here each lane has a row of its own, however thin.
const mostRows = 1200;
const rowsFor = (lanes: number) => (lanes <= mostRows ? mostRows : 512);

export const hasTimeline = computed(() => Boolean(run.value?.has_timeline));
const pixels = computed(() => Math.min(2048, Math.round(plotSize.value.width * devicePixelRatio)));

// Which lanes there are, and in what order.
export const laneList = computed((): Parameters =>
  ({ ranks: view.ranks.value, order: view.order.value, judged: view.order.value && judged.value }));

const filtered = follow<answers.Lanes>("lanes", () => (hasTimeline.value && view.ranks.value ? { ranks: view.ranks.value } : null));
export const laneCount = computed(() => (view.ranks.value && filtered.value ? filtered.value.answer.count : run.value?.lanes ?? 0));

export const lanes = computed(() => {
  const count = Math.max(1, Math.min(laneCount.value, view.count.value || Infinity));
  return { first: Math.max(0, Math.min(view.first.value, laneCount.value - count)), count };
});

const visible = computed((): Parameters | null =>
  hasTimeline.value && pixels.value > 0 && !filtered.isStale.value ? { ...times.value, ...lanes.value, ...laneList.value } : null);
const look = computed(() => ({ depth: view.depth.value, mark: view.mark.value, part: view.part.value }));

// More would slow each gesture, and with so many lanes a cell is thinner than a pixel anyway.
const mostCells = 1e6;
const columns = computed(() => Math.min(pixels.value, Math.floor(mostCells / Math.min(lanes.value.count, rowsFor(lanes.value.count)))));

export const frame = follow<Frame>("frame", () =>
  visible.value && { ...visible.value, ...look.value, width: columns.value, height: rowsFor(lanes.value.count) }, { decode: decodeFrame });

export const overview = follow<Frame>("frame", () =>
  frame.value && { ...laneList.value, ...look.value, width: 512, height: rowsFor(laneCount.value) }, { decode: decodeFrame, pause: 30 });

export const overlay = follow<answers.Overlay>("overlay", () =>
  visible.value && { ...visible.value, path: view.path.value, judged: judged.value }, { pause: 120 });

export const nesting = follow<answers.Nesting>("nesting", () =>
  visible.value && view.expanded.value >= 0 ? { ...times.value, lane: view.expanded.value, width: pixels.value } : null);

export const hoveredCall = follow<answers.Call>("call", () => hovered.value && { ...hovered.value }, { pause: 30 });
export const pinnedCall = follow<answers.Call>("call", () =>
  hasTimeline.value && pinned.value ? { ...pinned.value, links: 1, judged: judged.value } : null);

export const verdict = follow<answers.Verdict>("verdict", () => (judged.value ? {} : null));
export const shownFinding = computed(() => verdict.value?.answer.findings[view.finding.value]);

export const wholeProfile = follow<answers.Profile>("profile", () => run.value && { top: 200 });
