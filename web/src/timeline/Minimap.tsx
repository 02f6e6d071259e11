// The whole run, with a box around what is in view.
import { computed } from "@preact/signals";
import { Canvas, type Pen, type Size, pointerAt } from "../Canvas";
import { theme } from "../colours";
import { laneCount, lanes, overview, plotSize } from "../data/loads";
import { change, span, timeWindow, times } from "../data/view";
import { gutter, timeInRun, xInRun } from "./geometry";
import { laneWindow } from "./moves";
import { Picture } from "./picture";

const reused = new Picture();
const painted = computed(() => overview.value && { shown: overview.value.answer, ...reused.paint(overview.value.answer) });

function draw(pen: Pen, { height }: Size): void {
  Object.assign(pen, { fillStyle: theme.value.faint, textAlign: "right" }).fillText("Whole run", gutter - 6, height / 2);
  if (!painted.value?.shown.rows) return;
  const { shown, canvas } = painted.value;
  const { width } = plotSize.value;
  pen.imageSmoothingEnabled = shown.rows > height;
  pen.drawImage(canvas, 0, 0, span.value / shown.cell_ns, shown.rows, gutter, 0, width, height);
  const { from, until } = times.value;
  const box = [
    xInRun(from),
    (lanes.value.first / laneCount.value) * height,
    Math.max(2, xInRun(Math.min(until, span.value)) - xInRun(from)),
    Math.max(2, (lanes.value.count / laneCount.value) * height),
  ] as const;
  pen.beginPath();
  pen.rect(gutter, 0, width, height);
  pen.rect(...box);
  Object.assign(pen, { fillStyle: `${theme.value.paper}a0`, strokeStyle: theme.value.ink }).fill("evenodd");
  pen.strokeRect(...box);
}

function listen(canvas: HTMLCanvasElement): void {
  const centre = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    canvas.setPointerCapture(event.pointerId);
    const { x, y } = pointerAt(canvas, event);
    const length = times.value.until - times.value.from;
    change({
      ...timeWindow(timeInRun(x) - length / 2, length),
      ...laneWindow((y / canvas.clientHeight) * laneCount.value - lanes.value.count / 2, lanes.value.count),
    }, true);
  };
  canvas.addEventListener("pointerdown", centre);
  canvas.addEventListener("pointermove", centre);
}

export const Minimap = () => <Canvas id="minimap" draw={draw} listen={listen} />;
