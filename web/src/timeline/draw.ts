// The timeline: the last frame is drawn where it now belongs, until the next one comes.
import { computed } from "@preact/signals";
import { type Pen, type Size, writeWithin } from "../Canvas";
import { inkOn, theme } from "../colours";
import type { Frame } from "../data/frame";
import { frame, laneCount, plotSize } from "../data/loads";
import { times } from "../data/view";
import { instant, roundStep } from "../format";
import { axisHeight, gutter, stripHeight, top, xOf, yOfRow } from "./geometry";
import { drawOverlays } from "./overlays";
import { Picture, coloursOf, sharesOf } from "./picture";

const reused = new Picture();
const painted = computed(() => {
  const shown = frame.value?.answer;
  return shown?.cells.length ? { shown, lanes: reused.paint(shown).canvas, shares: sharesOf(shown, 2 * stripHeight) } : null;
});

const xOfColumn = (shown: Frame, column: number) => xOf(shown.from_ns + column * shown.cell_ns);

function drawAxis(pen: Pen, size: Size): void {
  const { from, until } = times.value;
  const step = roundStep(((until - from) * 120) / plotSize.value.width);
  for (let time = Math.ceil(from / step) * step; time <= until; time += step) {
    const x = Math.round(xOf(time));
    pen.fillStyle = theme.value.faint;
    pen.fillRect(x, axisHeight - 7, 1, 7);
    if (x < size.width - 50) pen.fillText(instant(time, step, until), x + 4, axisHeight / 2);
  }
}

function drawLabels(pen: Pen, shown: Frame, size: Size): void {
  const rowHeight = yOfRow(1) - yOfRow(0);
  const every = rowHeight >= 14 ? 1 : roundStep(18 / rowHeight);
  Object.assign(pen, { fillStyle: theme.value.faint, textAlign: "right" });
  pen.fillText("Share", gutter - 8, axisHeight + stripHeight / 2);
  for (let row = 0; row < shown.rows; row += every) {
    const y = yOfRow(row) + rowHeight / 2;
    if (y >= top && y < size.height - 5) pen.fillText(shown.labels[row], gutter - 8, Math.max(y, top + 5), gutter - 10);
  }
  pen.textAlign = "left";
}

function drawNames(pen: Pen, shown: Frame): void {
  const colours = coloursOf(shown);
  for (let row = 0; row < shown.rows; row++) {
    const cells = shown.cells.subarray(row * shown.columns, (row + 1) * shown.columns);
    for (let start = 0, end = 1; start < cells.length; start = end++) {
      while (cells[end] === cells[start]) end++;
      const [left, colour] = [Math.max(gutter, xOfColumn(shown, start)), colours[cells[start]]];
      const room = xOfColumn(shown, end) - left - 8;
      if (!colour || room < 30) continue;
      pen.fillStyle = shown.marks ? theme.value.ink : inkOn(colour);
      writeWithin(pen, shown.functions[cells[start]].name!, left + 4, (yOfRow(row) + yOfRow(row + 1)) / 2, room);
    }
  }
}

// A hit of one pixel in a million has to catch the eye.
function drawHits(pen: Pen, shown: Frame, marks: Uint8Array): void {
  const mostRings = 300;
  const columns = new Uint8Array(shown.columns);
  const starts: number[] = [];
  for (let at = marks.indexOf(1); at >= 0; at = marks.indexOf(1, at + 1)) {
    columns[at % shown.columns] = 1;
    if (!marks[at - 1] && !marks[at + 1] && starts.length <= mostRings) starts.push(at);
  }
  Object.assign(pen, { fillStyle: theme.value.mark, strokeStyle: theme.value.mark, lineWidth: 1.5 });
  const width = Math.max(2, xOfColumn(shown, 1) - xOfColumn(shown, 0));
  columns.forEach((isHit, column) => isHit && pen.fillRect(xOfColumn(shown, column), top - 5, width, 4));
  for (const at of starts.length <= mostRings ? starts : []) {
    pen.beginPath();
    pen.arc(xOfColumn(shown, (at % shown.columns) + 0.5), yOfRow(Math.floor(at / shown.columns) + 0.5), 6, 0, 7);
    pen.stroke();
  }
}

export function drawTimeline(pen: Pen, size: Size): void {
  if (plotSize.value.width <= 0) return;
  drawAxis(pen, size);
  if (laneCount.value === 0) pen.fillText("No lane matches the rank filter.", gutter, top + 20);
  if (!painted.value) return;
  const { shown, lanes, shares } = painted.value;
  drawLabels(pen, shown, size);
  const left = xOfColumn(shown, 0);
  const width = xOfColumn(shown, shown.columns) - left;
  const rowHeight = yOfRow(1) - yOfRow(0);
  const clip = (from: number) => {
    pen.beginPath();
    pen.rect(gutter, from, plotSize.value.width, size.height);
    pen.clip();
  };
  clip(axisHeight);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(shares, left, axisHeight, width, stripHeight);
  pen.save();
  clip(top);
  // Shrinking without smoothing would drop whole lanes.
  pen.imageSmoothingEnabled = rowHeight * devicePixelRatio < 1;
  pen.drawImage(lanes, left, yOfRow(0), width, rowHeight * shown.rows);
  pen.fillStyle = theme.value.paper;
  for (let row = 1; row <= shown.rows && rowHeight >= 6; row++) {
    const gap = rowHeight >= 20 ? 3 : 1;
    pen.fillRect(gutter, Math.round(yOfRow(row)) - gap, size.width, gap);
  }
  if (rowHeight >= 14) drawNames(pen, shown);
  drawOverlays(pen);
  pen.restore();
  if (shown.marks) drawHits(pen, shown, shown.marks);
  pen.canvas.dataset.drawn = frame.isStale.value ? "" : JSON.stringify(frame.value!.asked);
}
