// The keys, and the list that tells of them.
import { signal } from "@preact/signals";
import { pinned } from "../data/loads";
import { change, noSelection, redo, run, timeWindow, undo, view, wholeRun } from "../data/view";
import { goToHit, pan, zoomLanes, zoomTime } from "../timeline/moves";

export const showsHelp = signal(false);

function fitSelection(): void {
  const { selectedFrom, selectedUntil } = view.value;
  if (selectedUntil) change(timeWindow(selectedFrom, selectedUntil - selectedFrom));
}

const deeper = (by: number) => () => change({ depth: Math.max(0, Math.min(run.value!.depth, view.value.depth + by)) });

function dismiss(): void {
  if (showsHelp.value) showsHelp.value = false;
  else if (pinned.value) pinned.value = null;
  else change(noSelection);
}

const actions: Record<string, () => unknown> = {
  w: () => zoomTime(1 / 1.5),
  s: () => zoomTime(1.5),
  a: () => pan(-0.15, 0),
  d: () => pan(0.15, 0),
  W: () => zoomLanes(1 / 1.5),
  S: () => zoomLanes(1.5),
  A: () => pan(0, -0.15),
  D: () => pan(0, 0.15),
  ArrowLeft: () => pan(-0.15, 0),
  ArrowRight: () => pan(0.15, 0),
  ArrowUp: () => pan(0, -0.15),
  ArrowDown: () => pan(0, 0.15),
  0: () => change(wholeRun),
  f: fitSelection,
  "[": deeper(-1),
  "]": deeper(1),
  "/": () => document.querySelector<HTMLElement>("#search")?.focus(),
  n: () => goToHit(false),
  p: () => goToHit(true),
  z: undo,
  Z: redo,
  y: redo,
  Escape: dismiss,
  "?": () => (showsHelp.value = !showsHelp.value),
};

export function onKey(event: KeyboardEvent): void {
  const field = (event.target as Element).closest<HTMLElement>("input:not([type=checkbox]), select");
  if (field && event.key === "Escape") field.blur();
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && !"zZy".includes(event.key));
  if (field || isBrowsers || !run.value || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

const lines = [
  ["W, S or the wheel", "Zoom time in and out"],
  ["A, D, the arrows or a drag", "Pan"],
  ["Shift with W, S, A, D or the wheel", "Zoom and pan the lanes"],
  ["0", "The whole run"],
  ["Shift and drag", "Select, for exact statistics; F zooms to it"],
  ["Click", "Keep a call's stack and details"],
  ["Double click, or a lane's label", "Open the lane into its nested calls"],
  ["[ and ]", "Call depth"],
  ["/, then Enter", "Mark every hit of a function; N and P go to the next and previous"],
  ["Z and Y", "Undo and redo"],
  ["Esc", "Close, or drop the selection"],
];

export function Help() {
  if (!showsHelp.value) return null;
  return (
    <dialog open aria-label="Keys">
      <dl>{lines.map(([keys, effect]) => [<dt key={keys}>{keys}</dt>, <dd key={effect}>{effect}</dd>])}</dl>
      <p class="faint">The address holds the view, so it can be bookmarked.</p>
      <button onClick={dismiss}>Close</button>
    </dialog>
  );
}
