// What is in view: kept in the URL, with undo and redo.
import { computed, effect, signal } from "@preact/signals";
import type { Run } from "./answers";

export const run = signal<Run | null>(null);
export const span = computed(() => Math.max(1, run.value?.span_ns ?? 1));

const blank = {
  from: 0,
  until: 0, // 0 is the end of the run
  first: 0, // of the lanes that `ranks` leaves
  count: 0, // 0 is all
  ranks: "",
  depth: 0, // 0 is innermost
  mark: "",
  expanded: -1, // a lane
  path: 0, // 1 shows the critical path
  arrows: 1,
  hidden: "", // names, a line each
  tab: "profile",
  selectedFrom: 0,
  selectedUntil: 0, // 0 is no selection
  selectedRanks: "",
};

export type View = typeof blank;

function fromUrl(): View {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(blank).map(([name, usual]) => {
    const text = given.get(name);
    if (text === null) return [name, usual];
    if (typeof usual === "string") return [name, text];
    return [name, Number.isSafeInteger(Number(text)) ? Number(text) : usual];
  });
  return Object.fromEntries(entries) as View;
}

export const view = signal(fromUrl());
export const past = signal<View[]>([]);
export const future = signal<View[]>([]);
export const hidden = computed(() => view.value.hidden);

export const times = computed(() => {
  const until = view.value.until || span.value;
  return { from: Math.min(view.value.from, until - 1), until };
});

const gestureGap = 400;
let lastGesture = -Infinity;

// Changes of one gesture, which follow each other closely, are undone together.
export function change(changes: Partial<View>, isGesture = false): void {
  const now = performance.now();
  if (!isGesture || now - lastGesture > gestureGap) past.value = [...past.value.slice(-199), view.value];
  lastGesture = isGesture ? now : -Infinity;
  future.value = [];
  view.value = { ...view.value, ...changes };
}

function travel(source: typeof past, destination: typeof past): void {
  const there = source.value.at(-1);
  if (!there) return;
  source.value = source.value.slice(0, -1);
  destination.value = [...destination.value, view.value];
  view.value = there;
  lastGesture = -Infinity;
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

// Moved and cut to lie within the run.
export function timeWindow(from: number, length: number): Pick<View, "from" | "until"> {
  const whole = Math.min(span.value, Math.max(10, Math.round(length)));
  const start = Math.max(0, Math.min(span.value - whole, Math.round(from)));
  return { from: start, until: whole === span.value ? 0 : start + whole };
}

export const wholeRun = { from: 0, until: 0, first: 0, count: 0 };
export const noSelection = { selectedFrom: 0, selectedUntil: 0, selectedRanks: "" };

// Browsers limit how often the address may change.
effect(() => {
  const differing = Object.entries(view.value).filter(([name, value]) => value !== blank[name as keyof View]);
  const hash = new URLSearchParams(differing.map(([name, value]) => [name, String(value)]));
  const timer = setTimeout(() => history.replaceState(null, "", `#${hash}`), 150);
  return () => clearTimeout(timer);
});
addEventListener("hashchange", () => change(fromUrl()));
