// Every answer that the page keeps up to date.
import { computed, signal } from "@preact/signals";
import type * as answers from "./answers";
import { type Parameters, follow } from "./api";
import { type Frame, decodeFrame } from "./frame";
import { run, span, times, view } from "./view";

export const status = signal<answers.Status | null>(null);

// Of the timeline's lanes, in CSS pixels.
export const plotSize = signal({ width: 0, height: 0 });

export interface Spot { lane: number; at: number }
export const hovered = signal<Spot | null>(null);
export const pinned = signal<Spot | null>(null);

// Up to here each lane has a row of its own, however thin.
const mostRows = 1200;

const hasTimeline = computed(() => Boolean(run.value?.has_timeline));
const pixels = computed(() => Math.min(2048, Math.round(plotSize.value.width * devicePixelRatio)));

const filtered = follow<{ count: number }>("lanes", () =>
  hasTimeline.value && view.value.ranks ? { ranks: view.value.ranks } : null);
export const laneCount = computed(() => (view.value.ranks && filtered.value ? filtered.value.answer.count : run.value?.lanes ?? 0));

export const lanes = computed(() => {
  const count = Math.max(1, Math.min(laneCount.value, view.value.count || Infinity));
  return { first: Math.max(0, Math.min(view.value.first, laneCount.value - count)), count };
});

function visible(): Parameters | null {
  return hasTimeline.value && pixels.value > 0 ? { ...times.value, ...lanes.value, ranks: view.value.ranks } : null;
}

export const frame = follow<Frame>("frame", () => {
  const { depth, mark } = view.value;
  const height = lanes.value.count <= mostRows ? mostRows : 512;
  return visible() && { ...visible(), width: pixels.value, height, depth, mark };
}, { decode: decodeFrame });

export const overview = follow<Frame>("frame", () => {
  if (!hasTimeline.value || !frame.value) return null;
  const height = laneCount.value <= mostRows ? mostRows : 512;
  return { width: 512, height, ranks: view.value.ranks, depth: view.value.depth, mark: view.value.mark };
}, { decode: decodeFrame, pause: 30 });

export const overlay = follow<answers.Overlay>("overlay", () =>
  visible() && { ...visible(), path: view.value.path, judged: Number(status.value?.judged) }, { pause: 60 });

export const nesting = follow<answers.Nesting>("nesting", () =>
  visible() && view.value.expanded >= 0 ? { ...times.value, lane: view.value.expanded, width: pixels.value } : null);

export const hoveredCall = follow<answers.Call>("call", () => hovered.value && { ...hovered.value }, { pause: 30 });
export const pinnedCall = follow<answers.Call>("call", () => pinned.value && { ...pinned.value });
export const verdict = follow<answers.Verdict>("verdict", () => (status.value?.judged ? {} : null));

// The ranks of the filter that lie between two.
export function ranksBetween(least: number, most: number): string {
  const ranges = (view.value.ranks || `${least}-${most}`).split(",").map((part) => part.split("-").map(Number));
  return ranges
    .map(([first, last = first]) => [Math.max(first, least), Math.min(last, most)])
    .filter(([first, last]) => first <= last)
    .map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`))
    .join(",");
}

// What the tables are about: the selection, or else all that is in view.
export const scope = computed((): Parameters => {
  const { selectedFrom, selectedUntil, selectedRanks, ranks } = view.value;
  if (selectedUntil) return { from: selectedFrom, until: selectedUntil, ranks: selectedRanks };
  const rows = frame.value?.answer;
  const isCut = rows !== undefined && rows.rows > 0 && rows.lanes < laneCount.value;
  const isWhole = times.value.from === 0 && times.value.until === span.value;
  return {
    ...(isWhole ? {} : times.value),
    ranks: isCut ? ranksBetween(rows.first_ranks[0], rows.last_ranks[rows.rows - 1]) : ranks,
  };
});

const atRest = { pause: 200 };
const onTab = (tab: string, more: Parameters = {}) => () =>
  run.value && view.value.tab === tab ? { ...scope.value, ...more } : null;

export const wholeProfile = follow<answers.Profile>("profile", () => run.value && { top: 200 });
export const profile = follow<answers.Profile>("profile", () => run.value && scope.value, atRest);
export const tree = follow<answers.Profile>("profile", onTab("flame", { tree: 1, top: 1500 }), atRest);
export const sites = follow<{ rows: answers.SiteRow[] }>("sites", onTab("sites", { top: 200 }), atRest);
export const matrix = follow<answers.Matrix>("matrix", onTab("matrix", { top: 100 }), atRest);

export const chosenFunction = signal("");
export const lengths = follow<answers.Lengths>("lengths", () => {
  const name = chosenFunction.value || view.value.mark;
  return name && hasTimeline.value ? onTab("profile", { name })() : null;
}, atRest);
