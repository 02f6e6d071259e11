// What each key does. Help.tsx tells of them.
import { pinned, verdict } from "./data/loads";
import { change, noCall, noSelection, run, stepBack, timeWindow, view, wholeRun } from "./data/view";
import { showsHelp } from "./panels/Help";
import { viewOfFinding } from "./timeline/evidence";
import { selectionOfView } from "./timeline/jumps";
import { pan, zoomLanes, zoomTime } from "./timeline/moves";
import { followFirstLink, pickInLanes, pickInStack, pickInTime } from "./timeline/picking";
import { stepToHit } from "./timeline/search";

function fitSelection(): void {
  const { selectedFrom, selectedUntil } = view;
  if (selectedUntil.value) change(timeWindow(selectedFrom.value, selectedUntil.value - selectedFrom.value));
}

const deeper = (by: number) => () => change({ depth: Math.max(0, Math.min(run.value!.depth, view.depth.value + by)) });
const focus = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus();
const showFinding = (number: number) => () => verdict.value?.answer.findings[number] && change(viewOfFinding(number));

function dismiss(): void {
  if (showsHelp.value) showsHelp.value = false;
  else change(pinned.value ? noCall : noSelection);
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
  ...Object.fromEntries(Array.from({ length: 9 }, (_, number) => [number + 1, showFinding(number)])),
  x: async () => change(await selectionOfView()),
  f: fitSelection,
  h: pickInTime("previous_ns"),
  l: pickInTime("next_ns"),
  k: pickInLanes(-1),
  j: pickInLanes(1),
  u: pickInStack(-1),
  i: pickInStack(1),
  g: followFirstLink,
  e: () => change({ expanded: view.expanded.value === view.lane.value ? -1 : view.lane.value }),
  "[": deeper(-1),
  "]": deeper(1),
  "/": focus("#search"),
  t: focus("#tab :is([tabindex='0'], .flame button)"),
  n: () => stepToHit(false),
  p: () => stepToHit(true),
  z: stepBack,
  Z: () => history.forward(),
  y: () => history.forward(),
  Escape: dismiss,
  "?": () => (showsHelp.value = !showsHelp.value),
};

export function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const isOwn = target.matches("input:not([type=checkbox]), select") || (target.matches(".scroll") && event.key.startsWith("Arrow"));
  if (isOwn && event.key === "Escape") target.blur();
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && !"zZy".includes(event.key));
  if (isOwn || isBrowsers || event.defaultPrevented || !run.value || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
