// The wheel, dragging, hovering and clicking on the timeline.
import { signal } from "@preact/signals";
import { pointerAt } from "../Canvas";
import type { Note } from "../data/answers";
import { type Spot, frame, hovered, lanes, pinned, plotSize, ranksBetween } from "../data/loads";
import { change, span, timeWindow, times, view } from "../data/view";
import { gutter, laneHeight, placeAt, rowAt, timeAt } from "./geometry";
import { laneWindow, pan, zoomLanes, zoomTime } from "./moves";
import { noteNear, rubberBand } from "./overlays";

export const tip = signal<{ x: number; y: number; text?: string; note?: Note } | null>(null);

const within = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

function spotAt(x: number, y: number): Spot | null {
  const lane = frame.value?.answer.first_lanes[rowAt(y)];
  return lane === undefined || placeAt(y) < lanes.value.first ? null : { lane, at: Math.floor(timeAt(x)) };
}

export function onWheel(canvas: HTMLCanvasElement, event: WheelEvent): void {
  event.preventDefault();
  const { x, y } = pointerAt(canvas, event);
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const factor = Math.exp(within((event.deltaY || event.deltaX) * scale, -300, 300) / 400);
  if (event.shiftKey || x < gutter) {
    zoomLanes(factor, within((placeAt(y) - lanes.value.first) / lanes.value.count, 0, 1));
  } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan((event.deltaX * scale) / plotSize.value.width, 0);
  } else {
    zoomTime(factor, (x - gutter) / plotSize.value.width);
  }
}

function select([left, upper, right, lower]: number[]): void {
  const shown = frame.value?.answer;
  if (!shown?.rows) return;
  const [first, last] = [upper, lower].map((y) => within(rowAt(y), 0, shown.rows - 1));
  const selectedFrom = within(Math.floor(timeAt(left)), 0, span.value - 1);
  change({
    selectedFrom,
    selectedUntil: within(Math.ceil(timeAt(right)), selectedFrom + 1, span.value),
    selectedRanks: ranksBetween(shown.first_ranks[first], shown.last_ranks[last]),
  });
}

function hover(x: number, y: number, event: PointerEvent): void {
  const shown = frame.value?.answer;
  const spot = x >= gutter ? spotAt(x, y) : null;
  const [row, place] = [rowAt(y), { x: event.clientX, y: event.clientY }];
  const isGroup = shown !== undefined && shown.rows < shown.lanes;
  hovered.value = isGroup ? null : spot;
  if (!shown || !spot) {
    tip.value = null;
    return;
  }
  const cell = shown.cells[row * shown.columns + Math.floor((spot.at - shown.from_ns) / shown.cell_ns)];
  const text = isGroup ? `Ranks ${shown.labels[row]}: mostly ${shown.functions[cell]?.name ?? "idle"}` : undefined;
  tip.value = { ...place, text, note: noteNear(x, y) };
}

function toggleExpansion(y: number): void {
  const spot = spotAt(gutter, y);
  if (spot) change({ expanded: view.value.expanded === spot.lane ? -1 : spot.lane });
}

export function listenToTimeline(canvas: HTMLCanvasElement): void {
  let grip: { x: number; y: number; from: number; first: number; selects: boolean; hasMoved: boolean } | null = null;
  canvas.addEventListener("wheel", (event) => onWheel(canvas, event), { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    grip = { ...pointerAt(canvas, event), from: times.value.from, first: lanes.value.first, selects: event.shiftKey, hasMoved: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    const { x, y } = pointerAt(canvas, event);
    if (!grip) return hover(x, y, event);
    grip.hasMoved ||= Math.hypot(x - grip.x, y - grip.y) > 3;
    if (!grip.hasMoved) return;
    tip.value = null;
    if (grip.selects) {
      rubberBand.value = [Math.min(x, grip.x), Math.min(y, grip.y), Math.max(x, grip.x), Math.max(y, grip.y)];
      return;
    }
    const length = times.value.until - times.value.from;
    change({
      ...timeWindow(grip.from - ((x - grip.x) / plotSize.value.width) * length, length),
      ...laneWindow(grip.first - (y - grip.y) / laneHeight(), lanes.value.count),
    }, true);
  });
  canvas.addEventListener("pointerup", () => {
    if (rubberBand.value) select(rubberBand.value);
    if (grip && !grip.hasMoved && grip.x < gutter) toggleExpansion(grip.y);
    if (grip && !grip.hasMoved && grip.x >= gutter) pinned.value = spotAt(grip.x, grip.y);
    grip = rubberBand.value = null;
  });
  canvas.addEventListener("dblclick", (event) => {
    const { x, y } = pointerAt(canvas, event);
    if (x >= gutter) toggleExpansion(y);
  });
  canvas.addEventListener("pointerleave", () => {
    tip.value = hovered.value = null;
  });
}
