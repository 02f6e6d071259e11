// What is drawn over the lanes: arrows, instants, the selection and the call that is picked.
import { signal } from "@preact/signals";
import type { Pen } from "../Canvas";
import { theme } from "../colours";
import type { Note } from "../data/answers";
import { frame, overlay, pinnedCall } from "../data/loads";
import { testOfRanks } from "../data/ranks";
import { view } from "../data/view";
import { drawLinks, drawMessages, drawPath, drawStandstill, middleOf } from "./arrows";
import { laneHeight, xOf, yOfRow } from "./geometry";
import { timesOf } from "./jumps";

// The box that is being dragged out.
export const rubberBand = signal<[number, number, number, number] | null>(null);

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

export function frameBox(pen: Pen, left: number, upper: number, right: number, lower: number): void {
  const [from, until] = [Math.max(-9, left), Math.min(1e4, right)];
  for (const [strokeStyle, lineWidth] of [[theme.value.paper, 3.5], [theme.value.ink, 1.5]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(from, upper, until - from, lower - upper);
  }
}

// Its ranks need not be neighbours.
function drawSelection(pen: Pen): void {
  const { first_ranks, last_ranks } = frame.value!.answer;
  const isSelected = testOfRanks(view.selectedRanks.value);
  const rows = first_ranks.map((rank, row) => isSelected(rank) || isSelected(last_ranks[row]));
  for (let first = rows.indexOf(true), end = 0; first >= 0; first = rows.indexOf(true, end)) {
    for (end = first; rows[end];) end++;
    frameBox(pen, xOf(view.selectedFrom.value), yOfRow(first), xOf(view.selectedUntil.value), yOfRow(end));
  }
}

function drawPickedCall(pen: Pen): void {
  const row = frame.value!.answer.first_lanes.indexOf(view.lane.value);
  if (row < 0 || !pinnedCall.fresh.value) return;
  const [begin, end] = timesOf(pinnedCall.fresh.value, view.at.value);
  frameBox(pen, xOf(begin), yOfRow(row), xOf(end), yOfRow(row + 1) - 2);
}

export function drawOverlays(pen: Pen): void {
  if (overlay.value?.asked.ranks === view.ranks.value && overlay.value.asked.order === view.order.value) {
    const { messages, flows, path, notes } = overlay.value.answer;
    if (view.arrows.value) drawMessages(pen, [...messages, ...flows]);
    if (view.path.value) drawPath(pen, path);
    drawInstants(pen, notes);
  }
  if (rubberBand.value) frameBox(pen, ...rubberBand.value);
  else if (view.selectedUntil.value) drawSelection(pen);
  drawPickedCall(pen);
  drawLinks(pen);
  drawStandstill(pen);
}
