// One lane opened into its nested calls, with its rank's counters and asynchronous spans below.
import { computed } from "@preact/signals";
import { Canvas, type Pen, pointerAt, writeWithin } from "../Canvas";
import { colourOf, inkOn, theme } from "../colours";
import type { Note } from "../data/answers";
import { hovered, nesting, pinnedCall, plotSize } from "../data/loads";
import { change, noChoice, view } from "../data/view";
import { count } from "../format";
import { laneTitle } from "../panels/CallCard";
import { gutter, timeAt, xOf } from "./geometry";
import { onWheel } from "./gestures";
import { pin, timesOf } from "./jumps";
import { frameBox } from "./overlays";
import { dropTip, tip } from "./tip";

const callHeight = 17;
const counterHeight = 2 * callHeight;
const mostTracks = 24;

function numbersOf(note: Note): [string, unknown][] {
  try {
    return Object.entries(JSON.parse(note.values) as object);
  } catch {
    return [];
  }
}

const layout = computed(() => {
  const { calls = [], notes = [] } = nesting.value?.answer ?? {};
  let depth = 1;
  for (let at = 0; at < calls.length; at += 5) depth = Math.max(depth, calls[at]);
  const counters = new Map<string, [number, number][]>();
  const spans: Note[][] = [];
  for (const note of notes.toSorted((one, other) => one.begin_ns - other.begin_ns)) {
    for (const [key, value] of note.kind === "counter" ? numbersOf(note) : []) {
      const name = `${note.name} ${key}`;
      if (!counters.has(name) && counters.size < mostTracks) counters.set(name, []);
      if (Number.isFinite(Number(value))) counters.get(name)?.push([note.begin_ns, Number(value)]);
    }
    if (note.kind !== "async_span") continue;
    const free = spans.find((track) => track.at(-1)!.end_ns <= note.begin_ns);
    if (free) free.push(note);
    else if (spans.length < mostTracks) spans.push([note]);
  }
  return { depth, counters, spans, height: (depth + spans.length) * callHeight + counters.size * counterHeight };
});

function drawBar(pen: Pen, row: number, begin: number, end: number, colour: string, name: string): void {
  const left = Math.max(gutter, xOf(begin));
  const width = Math.min(gutter + plotSize.value.width, xOf(end)) - left;
  if (width < 0) return;
  pen.fillStyle = colour;
  pen.fillRect(left, row * callHeight, Math.max(0.7, width - 0.5), callHeight - 1);
  pen.fillStyle = inkOn(colour);
  writeWithin(pen, name, left + 3, (row + 0.5) * callHeight, width - 6);
}

function drawCounter(pen: Pen, upper: number, name: string, points: [number, number][]): void {
  const values = points.map(([, value]) => value);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  pen.fillStyle = `${theme.value.counter}80`;
  points.forEach(([time, value], at) => {
    const left = Math.max(gutter, xOf(time));
    const right = at + 1 < points.length ? xOf(points[at + 1][0]) : gutter + plotSize.value.width;
    pen.fillRect(left, upper + counterHeight - 1, Math.max(0, right - left), (-(value - least) / (most - least || 1)) * (counterHeight - 3));
  });
  pen.fillStyle = theme.value.ink;
  writeWithin(pen, `${name} (up to ${count(most)})`, gutter + 4, upper + 9, plotSize.value.width);
}

function draw(pen: Pen): void {
  if (!nesting.value) return;
  const { calls, functions } = nesting.value.answer;
  const { depth, spans, counters } = layout.value;
  for (let at = 0; at < calls.length; at += 5) {
    const called = functions[calls[at + 1]];
    drawBar(pen, calls[at] - 1, calls[at + 2], calls[at + 3], colourOf(called), called.short);
  }
  spans.forEach((track, row) => track.forEach((note) => drawBar(pen, depth + row, note.begin_ns, note.end_ns, theme.value.rest, note.name)));
  [...counters].forEach(([name, points], at) => drawCounter(pen, (depth + spans.length) * callHeight + at * counterHeight, name, points));
  Object.assign(pen, { fillStyle: theme.value.faint, textAlign: "right" });
  for (let row = 0; row < depth; row++) pen.fillText(`Depth ${row + 1}`, gutter - 6, (row + 0.5) * callHeight);
  const picked = view.lane.value === view.expanded.value ? pinnedCall.fresh.value : null;
  if (!picked?.depth) return;
  const [left, right] = timesOf(picked, view.at.value).map(xOf);
  if (right >= gutter) frameBox(pen, Math.max(gutter, left), (picked.depth - 1) * callHeight + 1, right, picked.depth * callHeight - 1);
}

function listen(canvas: HTMLCanvasElement): void {
  const rowOf = (event: MouseEvent) => Math.floor(pointerAt(canvas, event).y / callHeight);
  const spotOf = (event: MouseEvent) =>
    ({ lane: view.expanded.value, at: Math.floor(timeAt(pointerAt(canvas, event).x)), depth: rowOf(event) + 1 });
  const isOnCall = (event: MouseEvent) => pointerAt(canvas, event).x >= gutter && rowOf(event) < layout.value.depth;
  // Over the labels, the wheel scrolls the depths.
  canvas.addEventListener("wheel", (event) => pointerAt(canvas, event).x >= gutter && onWheel(canvas, event), { passive: false });
  canvas.addEventListener("click", (event) => isOnCall(event) && change({ ...noChoice, ...pin(spotOf(event)) }));
  canvas.addEventListener("pointermove", (event) => {
    const { at } = spotOf(event);
    const note = layout.value.spans[rowOf(event) - layout.value.depth]?.find((one) => one.begin_ns <= at && at < one.end_ns);
    hovered.value = isOnCall(event) ? spotOf(event) : null;
    tip.value = { x: event.clientX, y: event.clientY, text: note && `${note.name} ${note.values}` };
  });
  canvas.addEventListener("pointerleave", dropTip);
}

export function Nesting() {
  if (!nesting.value) return null;
  const { answer } = nesting.value;
  return (
    <section class="nesting">
      <header>
        <b>{laneTitle(answer)}</b>
        {answer.too_many_notes && <span class="faint">Zoom in for counters and spans.</span>}
        <button onClick={() => change({ expanded: -1 })}>Close</button>
      </header>
      <div class="scroll">
        <div style={{ height: `${layout.value.height}px` }}>
          <Canvas id="nesting" draw={draw} listen={listen} />
        </div>
      </div>
    </section>
  );
}
