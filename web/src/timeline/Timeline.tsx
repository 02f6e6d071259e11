import { Canvas, type Size } from "../Canvas";
import { frame, hoveredCall, overlay, plotSize } from "../data/loads";
import { times, view } from "../data/view";
import { count, duration } from "../format";
import { CallCard } from "../panels/CallCard";
import { Minimap } from "./Minimap";
import { Nesting } from "./Nesting";
import { drawTimeline } from "./draw";
import { gutter, top } from "./geometry";
import { listenToTimeline, tip } from "./gestures";

function onResize({ width, height }: Size): void {
  plotSize.value = { width: width - gutter - 8, height: Math.max(1, height - top) };
}

export function savePicture(): void {
  const canvas = document.querySelector<HTMLCanvasElement>("#timeline");
  if (canvas) Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "timeline.png" }).click();
}

function Tip() {
  if (!tip.value) return null;
  const { x, y, text, note } = tip.value;
  const call = hoveredCall.value?.answer;
  if (!text && !note && !call) return null;
  const style = {
    ...(x > innerWidth / 2 ? { right: `${innerWidth - x + 14}px` } : { left: `${x + 14}px` }),
    ...(y > innerHeight / 2 ? { bottom: `${innerHeight - y + 14}px` } : { top: `${y + 14}px` }),
  };
  return (
    <div class="tip" style={style}>
      {note ? `${note.name} ${note.values}` : text ?? <CallCard call={call!} mostFrames={6} />}
    </div>
  );
}

function Caption() {
  const shown = frame.value?.answer;
  const extras = overlay.value?.answer;
  const parts = [`${duration(times.value.until - times.value.from)} in view`];
  if (shown) parts.push(`each ${duration(shown.cell_ns)} shows the function with the most time in it`);
  if (shown && shown.rows < shown.lanes) parts.push(`a row sums up about ${Math.round(shown.lanes / shown.rows)} lanes`);
  if (extras?.message_count && view.value.arrows) {
    parts.push(extras.bundled ? `about ${count(extras.message_count)} messages, bundled` : `${count(extras.message_count)} messages`);
  }
  if (extras?.too_many_notes) parts.push("zoom in for instants and flows");
  return <p class={frame.isStale.value ? "caption loading" : "caption"}>{parts.join(" · ")}</p>;
}

export const Timeline = () => (
  <section class="timeline">
    <div class="minimap"><Minimap /></div>
    <div class="lanes"><Canvas id="timeline" draw={drawTimeline} listen={listenToTimeline} onResize={onResize} /></div>
    <Nesting />
    <Caption />
    <Tip />
  </section>
);
