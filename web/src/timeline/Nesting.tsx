// One lane opened into its nested calls, with its rank's counters and asynchronous spans below.
import { computed } from "@preact/signals";
import { Canvas, type Pen, pointerAt, writeWithin } from "../Canvas";
import { colourOf, inkOn, theme } from "../colours";
import type { Note } from "../data/answers";
import { hovered, nesting, pinned, plotSize } from "../data/loads";
import { change, view } from "../data/view";
import { count } from "../format";
import { laneTitle } from "../panels/CallCard";
import { gutter, timeAt, xOf } from "./geometry";
import { onWheel, tip } from "./gestures";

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
    drawBar(pen, calls[at] - 1, calls[at + 2], calls[at + 3], colourOf(called), called.name);
  }
  spans.forEach((track, row) => track.forEach((note) => drawBar(pen, depth + row, note.begin_ns, note.end_ns, theme.value.rest, note.name)));
  [...counters].forEach(([name, points], at) => drawCounter(pen, (depth + spans.length) * callHeight + at * counterHeight, name, points));
  Object.assign(pen, { fillStyle: theme.value.faint, textAlign: "right" });
  for (let row = 0; row < depth; row++) pen.fillText(`Depth ${row + 1}`, gutter - 8, (row + 0.5) * callHeight);
}

function listen(canvas: HTMLCanvasElement): void {
  const spotOf = (event: MouseEvent) => ({ lane: view.value.expanded, at: Math.floor(timeAt(pointerAt(canvas, event).x)) });
  // Over the labels, the wheel scrolls the depths.
  canvas.addEventListener("wheel", (event) => pointerAt(canvas, event).x >= gutter && onWheel(canvas, event), { passive: false });
  canvas.addEventListener("click", (event) => (pinned.value = spotOf(event)));
  canvas.addEventListener("pointermove", (event) => {
    const { at } = (hovered.value = spotOf(event));
    const track = layout.value.spans[Math.floor(pointerAt(canvas, event).y / callHeight) - layout.value.depth];
    tip.value = { x: event.clientX, y: event.clientY, note: track?.find((note) => note.begin_ns <= at && at < note.end_ns) };
  });
  canvas.addEventListener("pointerleave", () => {
    tip.value = hovered.value = null;
  });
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
