// The wheel, dragging, hovering and clicking on the timeline.
import { pointerAt } from "../Canvas";
import type { Lanes } from "../data/answers";
import { ask } from "../data/api";
import { type Spot, frame, hovered, laneList, lanes, plotSize } from "../data/loads";
import { change, noCall, noChoice, span, timeWindow, times, view } from "../data/view";
import { gutter, laneHeight, placeAt, rowAt, timeAt } from "./geometry";
import { pin } from "./jumps";
import { laneWindow, pan, zoomLanes, zoomTime } from "./moves";
import { noteNear, rubberBand } from "./overlays";
import { dropTip, tip } from "./tip";

const within = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

const hasGroups = () => frame.value !== null && frame.value.answer.rows < frame.value.answer.lanes;

function spotAt(x: number, y: number): Spot | null {
  const lane = frame.value?.answer.first_lanes[rowAt(y)];
  return lane === undefined || placeAt(y) < lanes.value.first ? null : { lane, at: Math.floor(timeAt(x)), depth: view.depth.value };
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

async function select([left, upper, right, lower]: number[]): Promise<void> {
  const { first: least, count } = lanes.value;
  const [first, last] = [upper, lower].map((y) => within(Math.floor(placeAt(y)), least, least + count - 1));
  const selectedFrom = within(Math.floor(timeAt(left)), 0, span.value - 1);
  const selectedUntil = within(Math.ceil(timeAt(right)), selectedFrom + 1, span.value);
  const { ranks } = await ask<Lanes>("lanes", { ...laneList.value, first, count: last - first + 1 });
  change({ selectedFrom, selectedUntil, selectedRanks: ranks });
}

function hover(x: number, y: number, event: PointerEvent): void {
  const shown = frame.fresh.value;
  const spot = spotAt(x, y);
  if (!shown || !spot) return dropTip();
  const row = rowAt(y);
  const cell = shown.cells[row * shown.columns + Math.floor((spot.at - shown.from_ns) / shown.cell_ns)];
  const note = noteNear(x, y);
  let text = note && `${note.name} ${note.values}`;
  if (hasGroups()) text = `Ranks ${shown.labels[row]}: mostly ${shown.functions[cell]?.short ?? "idle"}. Click to open them.`;
  else if (x < gutter) text = `${shown.labels[row]}. Click for its nested calls.`;
  hovered.value = text ? null : spot;
  tip.value = { x: event.clientX, y: event.clientY, text };
  return undefined;
}

function toggleExpansion(y: number): void {
  const spot = spotAt(gutter, y);
  if (spot) change({ expanded: view.expanded.value === spot.lane ? -1 : spot.lane });
}

function click(x: number, y: number): void {
  const spot = spotAt(x, y);
  if (spot && hasGroups()) {
    const { answer, asked } = frame.value!;
    const [first, end] = [0, 1].map((more) => Math.floor(((rowAt(y) + more) * answer.lanes) / answer.rows));
    change(laneWindow(Number(asked.first) + first, end - first));
  } else if (x < gutter) {
    toggleExpansion(y);
  } else {
    change(spot ? { ...noChoice, ...pin(spot) } : noCall);
  }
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
    dropTip();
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
    if (rubberBand.value) void select(rubberBand.value);
    if (grip && !grip.hasMoved) click(grip.x, grip.y);
    grip = rubberBand.value = null;
  });
  canvas.addEventListener("dblclick", (event) => {
    const { x, y } = pointerAt(canvas, event);
    if (x >= gutter) toggleExpansion(y);
  });
  canvas.addEventListener("pointerleave", dropTip);
}
