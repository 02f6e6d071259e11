// The timeline: the last frame is drawn where it now belongs, until the next one comes.
import { computed } from "@preact/signals";
import { type Pen, type Size, writeWithin } from "../Canvas";
import { inkOn, theme } from "../colours";
import type { Frame } from "../data/frame";
import { frame, laneCount, plotSize, shownFinding } from "../data/loads";
import { times } from "../data/view";
import { instant, roundStep } from "../format";
import { axisHeight, gutter, middleOfRow, top, xOf, yOfRow } from "./geometry";
import { drawOverlays } from "./overlays";
import { Picture, coloursOf } from "./picture";

const reused = new Picture();
const painted = computed(() => {
  const shown = frame.value?.answer;
  return shown?.cells.length ? { shown, lanes: reused.paint(shown).canvas } : null;
});

const xOfColumn = (shown: Frame, column: number) => xOf(shown.from_ns + column * shown.cell_ns);

function drawAxis(pen: Pen, size: Size): void {
  const { from, until } = times.value;
  const step = roundStep(((until - from) * 120) / plotSize.value.width);
  for (let time = Math.ceil(from / step) * step; time <= until; time += step) {
    const x = Math.round(xOf(time));
    pen.fillStyle = theme.value.faint;
    pen.fillRect(x, axisHeight - 7, 1, 7);
    const label = instant(time, step, until);
    if (x + 4 + pen.measureText(label).width <= size.width) pen.fillText(label, x + 4, axisHeight / 2);
  }
}

// The ranks of the finding that is shown stand out, also where there is no room for every label.
function drawLabels(pen: Pen, shown: Frame, size: Size): void {
  const rowHeight = yOfRow(1) - yOfRow(0);
  const every = rowHeight >= 13 ? 1 : roundStep(18 / rowHeight);
  const accused = new Set(shownFinding.value?.ranks);
  const rows = [...shown.labels.keys()];
  const accusedRows = accused.size * 2 > shown.lanes ? [] : rows.filter((row) => accused.has(shown.first_ranks[row]));
  const taken: number[] = [];
  pen.save();
  pen.textAlign = "right";
  for (const [at, row] of [...accusedRows, ...rows.filter((one) => one % every === 0)].entries()) {
    const y = middleOfRow(row);
    if (y < top || y > size.height - 5 || taken.some((other) => Math.abs(other - y) < 12)) continue;
    const isAccused = at < accusedRows.length;
    Object.assign(pen, { fillStyle: isAccused ? theme.value.poor : theme.value.faint, font: `${isAccused ? "bold " : ""}12px system-ui, sans-serif` });
    writeWithin(pen, shown.labels[row], gutter - 6, y, gutter - 8);
    taken.push(y);
  }
  pen.restore();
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
      const { short, category } = shown.functions[cells[start]];
      writeWithin(pen, category === "gap" ? "work" : short!, left + 4, middleOfRow(row), room);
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
  columns.forEach((isHit, column) => isHit && xOfColumn(shown, column + 1) > gutter && pen.fillRect(xOfColumn(shown, column), top - 5, width, 4));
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
  const { shown, lanes } = painted.value;
  drawLabels(pen, shown, size);
  const left = xOfColumn(shown, 0);
  const width = xOfColumn(shown, shown.columns) - left;
  const rowHeight = yOfRow(1) - yOfRow(0);
  pen.save();
  pen.beginPath();
  pen.rect(gutter, top, plotSize.value.width, size.height);
  pen.clip();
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
