// What is in view. All of it is in the address, and each step is an entry of the browser's history.
import { type ReadonlySignal, type Signal, batch, computed, signal } from "@preact/signals";
import type { Run } from "./answers";

export const run = signal<Run | null>(null);
export const span = computed(() => Math.max(1, run.value?.span_ns ?? 1));

export const wholeRun = {
  from: 0,
  until: 0, // 0 is the end of the run
  first: 0, // of the lanes that `ranks` leaves, in their `order`
  count: 0, // 0 is all
};
export const noSelection = { selectedFrom: 0, selectedUntil: 0, selectedRanks: "" };
export const noCall = { lane: -1, at: 0, callDepth: 0 };
export const noMark = { mark: "", part: "" }; // a whole name, or what was searched for
export const noChoice = { chosen: "", place: "" }; // the function and the line that the tabs are about
export const plainTable = { sort: "", rising: 0, find: "" };

const blank = {
  ...wholeRun,
  ...noSelection,
  ...noCall,
  ...noMark,
  ...noChoice,
  ...plainTable,
  ranks: "",
  order: "",
  depth: 0, // 0 is innermost
  expanded: -1, // a lane
  path: 0, // 1 shows the critical path
  arrows: 1,
  hidden: "", // names, a line each
  finding: -1,
  tab: "profile",
  flame: "", // the call path that is zoomed into, a name a line
  large: 0, // 1 gives the tabs most of the window
};

export type View = typeof blank;
type Field = keyof View;

function fromAddress(): View {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(blank).map(([name, usual]) => {
    const text = given.get(name);
    if (text === null) return [name, usual];
    if (typeof usual === "string") return [name, text];
    return [name, Number.isSafeInteger(Number(text)) ? Number(text) : usual];
  });
  return Object.fromEntries(entries) as View;
}

const fields: Record<string, Signal<string | number>> =
  Object.fromEntries(Object.entries(fromAddress()).map(([name, value]) => [name, signal(value)]));

// A signal for each field, so that a zoom does not draw the tables again.
export const view = fields as unknown as { [Name in Field]: ReadonlySignal<View[Name]> };

export const times = computed(() => {
  const until = view.until.value || span.value;
  return { from: Math.min(view.from.value, until - 1), until };
});
export const hiddenNames = computed(() => view.hidden.value.split("\n").filter(Boolean));

// `from` is always there, which tells the whole run from an address that leaves the view to the server.
function address(): string {
  const differing = Object.entries(fields).filter(([name, field]) => name === "from" || field.peek() !== blank[name as Field]);
  return `#${new URLSearchParams(differing.map(([name, field]) => [name, String(field.peek())]))}`;
}

function apply(changes: Partial<View>): void {
  batch(() => Object.entries(changes).forEach(([name, value]) => (fields[name].value = value)));
}

const gestureGap = 400;
let lastGesture = -Infinity;
let pendingWrite: number | undefined;

const stepsTaken = () => Number(history.state ?? 0);

function rewriteAddress(): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  history.replaceState(stepsTaken(), "", address());
}

// The changes of one gesture, which follow each other closely, are one step.
export function change(changes: Partial<View>, isGesture = false): void {
  if (Object.entries(changes).every(([name, value]) => fields[name].peek() === value)) return;
  const goesOn = isGesture && performance.now() - lastGesture < gestureGap;
  lastGesture = isGesture ? performance.now() : -Infinity;
  if (!goesOn && pendingWrite) rewriteAddress();
  apply(changes);
  // Browsers limit how often the address may change.
  if (goesOn) pendingWrite ??= setTimeout(rewriteAddress, 300);
  else history.pushState(stepsTaken() + 1, "", address());
}

export function startAt(changes: Partial<View>): void {
  if (location.hash.length <= 1) apply(changes);
  rewriteAddress();
}

// Unlike the browser's Back, it never leaves the viewer.
export function stepBack(): void {
  if (pendingWrite) rewriteAddress();
  if (stepsTaken() > 0) history.back();
}

// Moved and cut to lie within the run.
export function timeWindow(from: number, length: number): Pick<View, "from" | "until"> {
  const whole = Math.min(span.value, Math.max(10, Math.round(length)));
  const start = Math.max(0, Math.min(span.value - whole, Math.round(from)));
  return { from: start, until: whole === span.value ? 0 : start + whole };
}

// A selection holds ranks, so it does not outlive another filter.
export const onlyRanks = (ranks: string) => ({ ranks, first: 0, count: 0, expanded: -1, ...noSelection, ...noCall });

addEventListener("popstate", () => {
  clearTimeout(pendingWrite);
  [pendingWrite, lastGesture] = [undefined, -Infinity];
  apply(fromAddress());
});
