// The traffic between the ranks of the selection. A cell or a pair leads to its first message.
import { Canvas, type Pen, type Size, pointerAt } from "../Canvas";
import { theme } from "../colours";
import type { Matrix as Answer } from "../data/answers";
import { matrix } from "../data/tables";
import { run } from "../data/view";
import { count, roundStep, size } from "../format";
import { goToLongest, goToTransfer } from "../timeline/jumps";
import { sampledReason } from "./Sites";
import { type Column, Nothing, Table } from "./Table";

const margin = { left: 62, top: 16, right: 92 };

const sideIn = ({ width, height }: Size) => Math.max(1, Math.min(height - margin.top, width - margin.left - margin.right));

function drawLabels(pen: Pen, labels: string[], cell: number): void {
  const firstOf = (label: string) => label.split("-")[0];
  const widest = pen.measureText(firstOf(labels.at(-1)!)).width;
  pen.save();
  pen.textAlign = "right";
  for (let at = 0; at < labels.length; at += roundStep(13 / cell)) {
    pen.fillText(`${at ? "" : "From "}${firstOf(labels[at])}`, margin.left - 4, margin.top + Math.max(6, (at + 0.5) * cell));
  }
  pen.textAlign = "center";
  for (let at = 0; at < labels.length; at += roundStep((widest + 8) / cell)) {
    pen.fillText(firstOf(labels[at]), margin.left + (at + 0.5) * cell, margin.top / 2);
  }
  pen.textAlign = "right";
  pen.fillText("To", margin.left - 10, margin.top / 2);
  pen.restore();
}

function draw(pen: Pen, room: Size): void {
  if (!matrix.value?.answer.labels.length) return;
  const { labels, shades, ramp, legend } = matrix.value.answer;
  const side = sideIn(room);
  const cell = side / labels.length;
  const [right, filled] = [margin.left + side, cell - Number(cell > 8)];
  shades.forEach((shade, at) => {
    pen.fillStyle = shade < 0 ? theme.value.blank : ramp[shade];
    pen.fillRect(margin.left + (at % labels.length) * cell, margin.top + Math.floor(at / labels.length) * cell, filled, filled);
  });
  for (let y = 0; y < side; y++) {
    pen.fillStyle = ramp[Math.round((1 - y / side) * (ramp.length - 1))];
    pen.fillRect(right + 10, margin.top + y, 10, 1);
  }
  pen.fillStyle = theme.value.faint;
  legend.forEach((text, at) => pen.fillText(text, right + 25, margin.top + side - 8 - (at * (side - 16)) / (legend.length - 1)));
  drawLabels(pen, labels, cell);
}

function listen(canvas: HTMLCanvasElement): void {
  const cellAt = (event: MouseEvent) => {
    const { labels = [], bytes = [] } = matrix.value?.answer ?? {};
    const { x, y } = pointerAt(canvas, event);
    const side = sideIn({ width: canvas.clientWidth, height: canvas.clientHeight });
    const [column, row] = [x - margin.left, y - margin.top].map((pixel) => Math.floor((pixel / side) * labels.length));
    return labels[row] && labels[column] ? { senders: labels[row], receivers: labels[column], bytes: bytes[row * labels.length + column] } : null;
  };
  canvas.addEventListener("pointermove", (event) => {
    const cell = cellAt(event);
    canvas.title = cell ? `From rank ${cell.senders} to ${cell.receivers}: ${size(cell.bytes)}` : "";
  });
  canvas.addEventListener("click", (event) => {
    const cell = cellAt(event);
    if (cell) void goToTransfer({ senders: cell.senders, receivers: cell.receivers });
  });
}

const flowColumns: Column<Answer["traffic"][number]>[] = [
  { heading: "From", sort: "from", value: (flow) => flow.from },
  { heading: "To", sort: "to", value: (flow) => flow.to },
  { heading: "Messages", sort: "messages", value: (flow) => flow.messages, show: count },
  { heading: "Bytes", sort: "bytes", value: (flow) => flow.bytes, show: size },
];

const collectiveColumns: Column<Answer["collectives"][number]>[] = [
  { heading: "Collective", kind: "name", value: (call) => call.name },
  { heading: "Calls", value: (call) => call.calls, show: count },
  { heading: "Bytes", value: (call) => call.bytes, show: size },
];

export function Matrix() {
  if (!matrix.value) return null;
  const { traffic, total, collectives } = matrix.value.answer;
  if (total + collectives.length === 0) return <Nothing what="messages between ranks" reason={run.value!.is_sampled && sampledReason} />;
  return (
    <>
      {total > 0 && <div class="matrix"><Canvas id="matrix" draw={draw} listen={listen} /></div>}
      <div class="column">
        {total > 0 && <Table columns={flowColumns} rows={traffic} onChoose={({ from, to }) => goToTransfer({ senders: from, receivers: to })} />}
        {collectives.length > 0 && <Table columns={collectiveColumns} rows={collectives} onChoose={({ name }) => goToLongest({ name })} />}
      </div>
    </>
  );
}
