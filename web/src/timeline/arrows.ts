// Messages and flows, the critical path, the links of the call that is picked, and who waits for whom in a hung job.
import type { Pen } from "../Canvas";
import { theme } from "../colours";
import type { Arrow } from "../data/answers";
import { frame, overlay, pinnedCall, plotSize, shownFinding, verdict } from "../data/loads";
import { span, times, view } from "../data/view";
import { laneHeight, middleOfRow, top, xOf, yOf } from "./geometry";
import { timesOf } from "./jumps";

type Point = [number, number];

export const middleOf = (place: number) => yOf(Number(overlay.value!.asked.first) + place + 0.5);

function drawArrow(pen: Pen, [fromX, fromY]: Point, [x, y]: Point, head: number): void {
  const angle = Math.atan2(y - fromY, x - fromX);
  pen.beginPath();
  pen.moveTo(fromX, fromY);
  pen.lineTo(x - (head / 2) * Math.cos(angle), y - (head / 2) * Math.sin(angle));
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.4, 0.4]) pen.lineTo(x - head * Math.cos(angle + side), y - head * Math.sin(angle + side));
  pen.fill();
}

function drawBoldArrow(pen: Pen, from: Point, to: Point): void {
  for (const [colour, lineWidth] of [[theme.value.onDark, 5], [theme.value.path, 2.5]] as const) {
    drawArrow(Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth }), from, to, 9 + lineWidth);
  }
}

// They step back for one that is chosen.
export function drawMessages(pen: Pen, arrows: Arrow[]): void {
  const heaviest = Math.max(...arrows.map((arrow) => arrow.count));
  const areBehind = Boolean(pinnedCall.fresh.value?.links.length) || view.path.value === 1;
  Object.assign(pen, { strokeStyle: theme.value.ink, fillStyle: theme.value.ink });
  pen.globalAlpha = (arrows.length > 60 ? 0.3 : 0.7) * (areBehind ? 0.5 : 1);
  for (const arrow of arrows) {
    pen.lineWidth = heaviest > 1 ? 0.5 + (1.5 * arrow.count) / heaviest : 1;
    drawArrow(pen, [xOf(arrow.begin_ns), middleOf(arrow.from)], [xOf(arrow.end_ns), middleOf(arrow.to)], 7);
  }
  pen.globalAlpha = 1;
}

export function drawPath(pen: Pen, pieces: Arrow[]): void {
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

export function drawLinks(pen: Pen): void {
  const call = pinnedCall.fresh.value;
  const rowOf = (lane: number) => frame.value!.answer.first_lanes.indexOf(lane);
  if (!call || rowOf(view.lane.value) < 0) return;
  const [begin, end] = timesOf(call, view.at.value);
  for (const { kind, lane, at_ns } of call.links.filter((link) => rowOf(link.lane) >= 0)) {
    const isCause = kind !== "receive" && kind !== "kernel";
    const there: Point = [xOf(at_ns), middleOfRow(rowOf(lane))];
    const here: Point = [xOf(isCause && kind !== "launch" ? end : begin), middleOfRow(rowOf(view.lane.value))];
    drawBoldArrow(pen, isCause ? there : here, isCause ? here : there);
  }
}

// From each rank to those that it waits for, side by side past the end of the run.
export function drawStandstill(pen: Pen): void {
  if (shownFinding.value?.kind !== "unfinished" || times.value.until <= span.value) return;
  const [left, right] = [xOf(span.value), xOf(times.value.until)];
  Object.assign(pen, { fillStyle: theme.value.paper }).fillRect(left, top, right - left, plotSize.value.height);
  const rowOf = (rank: number) => frame.value!.answer.first_ranks.indexOf(rank);
  const waits = verdict.value!.answer.stuck.filter(({ rank, awaited }) => rowOf(rank) >= 0 && rowOf(awaited) >= 0);
  waits.forEach(({ rank, awaited }, number) => {
    const x = left + (number + 1) * Math.min(30, (right - left) / (waits.length + 1));
    drawBoldArrow(pen, [x, middleOfRow(rowOf(rank))], [x, middleOfRow(rowOf(awaited))]);
  });
}
