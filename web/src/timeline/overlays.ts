// What is drawn over the lanes: messages, the critical path, instants and the selection.
import { signal } from "@preact/signals";
import type { Pen } from "../Canvas";
import { theme } from "../colours";
import type { Arrow, Note } from "../data/answers";
import { frame, overlay, pinned, pinnedCall } from "../data/loads";
import { view } from "../data/view";
import { laneHeight, xOf, yOf, yOfRow } from "./geometry";

// The box that is being dragged out.
export const rubberBand = signal<[number, number, number, number] | null>(null);

const middleOf = (place: number) => yOf(Number(overlay.value!.asked.first) + place + 0.5);

function drawArrows(pen: Pen, arrows: Arrow[]): void {
  const heaviest = Math.max(...arrows.map((arrow) => arrow.count));
  Object.assign(pen, { strokeStyle: theme.value.ink, fillStyle: theme.value.ink });
  for (const arrow of arrows) {
    const [x, y] = [xOf(arrow.end_ns), middleOf(arrow.to)];
    const angle = Math.atan2(y - middleOf(arrow.from), x - xOf(arrow.begin_ns));
    pen.lineWidth = heaviest > 1 ? 0.5 + (1.5 * arrow.count) / heaviest : 1;
    pen.globalAlpha = arrows.length > 100 ? 0.4 : 0.75;
    pen.beginPath();
    pen.moveTo(xOf(arrow.begin_ns), middleOf(arrow.from));
    pen.lineTo(x, y);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x, y);
    for (const side of [-0.4, 0.4]) pen.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
    pen.fill();
  }
  pen.globalAlpha = 1;
}

function drawPath(pen: Pen, pieces: Arrow[]): void {
  // Below the middle, where the names are.
  const drop = laneHeight() >= 24 ? 0.28 * laneHeight() : 0;
  pen.beginPath();
  for (const piece of pieces) {
    for (const time of [piece.begin_ns, piece.end_ns]) pen.lineTo(xOf(time), middleOf(piece.from) + drop);
  }
  for (const [strokeStyle, lineWidth] of [[theme.value.onDark, 5], [theme.value.path, 2.5]]) {
    Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }
}

const noteAt = (note: Note) => [xOf(note.begin_ns), middleOf(note.place) - laneHeight() / 2];

export function noteNear(x: number, y: number): Note | undefined {
  return overlay.value?.answer.notes.find((note) => Math.hypot(noteAt(note)[0] - x, noteAt(note)[1] + 3 - y) < 6);
}

function drawInstants(pen: Pen, notes: Note[]): void {
  pen.fillStyle = theme.value.ink;
  pen.beginPath();
  for (const [x, y] of notes.map(noteAt)) {
    pen.moveTo(x - 4, y);
    pen.lineTo(x + 4, y);
    pen.lineTo(x, y + 7);
  }
  pen.fill();
}

function frameBox(pen: Pen, left: number, upper: number, right: number, lower: number): void {
  for (const [strokeStyle, lineWidth] of [[theme.value.paper, 3.5], [theme.value.ink, 1.5]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left, upper, right - left, lower - upper);
  }
}

function drawSelection(pen: Pen): void {
  const { selectedFrom, selectedUntil, selectedRanks, depth } = view.value;
  const shown = frame.value!.answer;
  if (rubberBand.value) {
    frameBox(pen, ...rubberBand.value);
  } else if (selectedUntil) {
    const ends = selectedRanks.split(/[-,]/).map(Number);
    const first = shown.last_ranks.findIndex((rank) => rank >= ends[0]);
    const last = shown.first_ranks.findLastIndex((rank) => rank <= ends.at(-1)!);
    if (first >= 0 && last >= first) frameBox(pen, xOf(selectedFrom), yOfRow(first), xOf(selectedUntil), yOfRow(last + 1));
  }
  const row = shown.first_lanes.indexOf(pinned.value?.lane ?? -1);
  const call = pinnedCall.value?.answer.stack.slice(0, depth || undefined).at(-1);
  if (row >= 0 && call?.end_ns && !pinnedCall.isStale.value) {
    frameBox(pen, Math.max(0, xOf(call.begin_ns ?? 0)), yOfRow(row), Math.min(1e4, xOf(call.end_ns)), yOfRow(row + 1) - 2);
  }
}

export function drawOverlays(pen: Pen): void {
  if (overlay.value && overlay.value.asked.ranks === view.value.ranks) {
    const { messages, flows, path, notes } = overlay.value.answer;
    if (view.value.arrows) drawArrows(pen, [...messages, ...flows]);
    drawPath(pen, path);
    drawInstants(pen, notes);
  }
  drawSelection(pen);
}
