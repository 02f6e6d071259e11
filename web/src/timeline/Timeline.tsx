import { Canvas, type Size } from "../Canvas";
import { frame, hoveredCall, overlay, plotSize } from "../data/loads";
import { span, times, view } from "../data/view";
import { counted, duration } from "../format";
import { CallStack } from "../panels/CallCard";
import { LedgerStrip } from "./LedgerStrip";
import { Minimap } from "./Minimap";
import { Nesting } from "./Nesting";
import { drawTimeline } from "./draw";
import { gutter, top } from "./geometry";
import { listenToTimeline } from "./gestures";
import { tip } from "./tip";

function onResize({ width, height }: Size): void {
  plotSize.value = { width: width - gutter - 8, height: Math.max(1, height - top) };
}

export function savePicture(): void {
  const canvas = document.querySelector<HTMLCanvasElement>("#timeline");
  if (canvas) Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "timeline.png" }).click();
}

function Tip() {
  if (!tip.value) return null;
  const { x, y, text } = tip.value;
  const call = hoveredCall.fresh.value;
  if (!text && !call) return null;
  const style = {
    ...(x > innerWidth / 2 ? { right: `${innerWidth - x + 14}px` } : { left: `${x + 14}px` }),
    ...(y > innerHeight / 2 ? { bottom: `${innerHeight - y + 14}px` } : { top: `${y + 14}px` }),
  };
  return <div class="tip" style={style}>{text || <CallStack call={call!} mostFrames={6} />}</div>;
}

function Caption() {
  const shown = frame.value?.answer;
  const extras = overlay.fresh.value;
  const parts = [`${duration(times.value.until - times.value.from)} in view`];
  if (view.path.value && extras?.path.length) parts.push("red is the chain of work that all wait for");
  if (times.value.until > span.value) parts.push("the trace ends; each arrow goes to the rank that is waited for");
  if (shown && shown.rows < shown.lanes) parts.push(`a row sums up about ${Math.round(shown.lanes / shown.rows)} lanes`);
  if (extras?.message_count && view.arrows.value) {
    const messages = counted(extras.message_count, "message");
    parts.push(extras.bundled ? `about ${messages}, bundled` : messages);
  }
  if (shown) parts.push(`each ${duration(shown.cell_ns)} shows its main function`);
  if (extras?.too_many_notes) parts.push("zoom in for instants and flows");
  return <p class={frame.isStale.value ? "caption loading" : "caption"} title={parts.join("\n")}>{parts.join(" · ")}</p>;
}

export const Timeline = () => (
  <section class="timeline">
    <div class="strip"><LedgerStrip /></div>
    <div class="minimap"><Minimap /></div>
    <div class="lanes"><Canvas id="timeline" draw={drawTimeline} listen={listenToTimeline} onResize={onResize} /></div>
    <Nesting />
    <Caption />
    <Tip />
  </section>
);
