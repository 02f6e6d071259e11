// The ledger over the whole run, above the minimap.
import { Canvas, type Pen, type Size, pointerAt } from "../Canvas";
import { colourOfCause, theme } from "../colours";
import { plotSize, verdict } from "../data/loads";
import { change, span, timeWindow, times } from "../data/view";
import { instant, percent } from "../format";
import { gutter, timeInRun, xInRun } from "./geometry";
import { dropTip, tip } from "./tip";

function draw(pen: Pen, { height }: Size): void {
  const { over_time = [], bin_ns = 1 } = verdict.value?.answer ?? {};
  if (!over_time[0]?.shares.length) return;
  Object.assign(pen, { fillStyle: theme.value.faint, textAlign: "right" }).fillText("Where time goes", gutter - 6, height / 2);
  Object.assign(pen, { fillStyle: theme.value.idle }).fillRect(gutter, 0, plotSize.value.width, height);
  const below = over_time[0].shares.map(() => 0);
  const edgeOf = (bin: number) => Math.round(Math.min(xInRun(bin * bin_ns), gutter + plotSize.value.width));
  for (const { cause, shares } of over_time) {
    pen.fillStyle = colourOfCause(cause);
    shares.forEach((share, bin) => {
      below[bin] += share;
      pen.fillRect(edgeOf(bin), height * (1 - below[bin]), edgeOf(bin + 1) - edgeOf(bin), height * share);
    });
  }
}

function textAt(time: number): string {
  const { over_time = [], bin_ns = 1 } = verdict.value?.answer ?? {};
  const parts = over_time.map(({ label, shares }) => ({ label, share: shares[Math.floor(time / bin_ns)] })).filter(({ share }) => share >= 0.01);
  const list = parts.toSorted((one, other) => other.share - one.share).map(({ label, share }) => `${label} ${percent(share)}`);
  return time >= 0 && over_time[0]?.shares.length ? `At ${instant(time, bin_ns, span.value)}: ${list.join(", ") || "set aside"}` : "";
}

// A click zooms in on a phase.
function listen(canvas: HTMLCanvasElement): void {
  canvas.addEventListener("click", (event) => {
    const length = Math.min(times.value.until - times.value.from, span.value / 10);
    change(timeWindow(timeInRun(pointerAt(canvas, event).x) - length / 2, length));
  });
  canvas.addEventListener("pointermove", (event) => {
    tip.value = { x: event.clientX, y: event.clientY, text: textAt(timeInRun(pointerAt(canvas, event).x)) };
  });
  canvas.addEventListener("pointerleave", dropTip);
}

export const LedgerStrip = () => <Canvas id="strip" draw={draw} listen={listen} />;
