// Call sites and the matrix of the selection.
import { Canvas, type Pen, type Size, pointerAt } from "../Canvas";
import { theme } from "../colours";
import type { Matrix as Answer, SiteRow } from "../data/answers";
import { matrix, sites } from "../data/loads";
import { count, duration, size } from "../format";
import { type Column, Table } from "./Table";

const amount = (value: number, row: SiteRow) => (row.unit === "ns" ? duration(value) : size(value));
const placeOf = ({ file, line, path }: SiteRow) => (file ? [file, line].filter(Boolean).join(":") : path?.join(" > ") ?? "");

const siteColumns: Column<SiteRow>[] = [
  { heading: "Site", value: placeOf, isName: true },
  { heading: "Operation", value: (row) => row.operation },
  { heading: "Count", value: (row) => row.count, show: count },
  { heading: "Total", value: (row) => row.total, show: amount },
  { heading: "Min", value: (row) => row.min, show: amount },
  { heading: "Mean", value: (row) => row.total / row.count, show: amount },
  { heading: "Max", value: (row) => row.max, show: amount },
];

export function Sites() {
  if (!sites.value) return null;
  const { rows } = sites.value.answer;
  return rows.length > 0 ? <Table columns={siteColumns} rows={rows} /> : <p class="empty">No sends, gets, puts or barriers lie here.</p>;
}

function drawMatrix(pen: Pen, { height }: Size): void {
  if (!matrix.value) return;
  const { labels, shades, ramp, legend } = matrix.value.answer;
  const cell = height / labels.length;
  shades.forEach((shade, at) => {
    pen.fillStyle = shade < 0 ? theme.value.blank : ramp[shade];
    pen.fillRect((at % labels.length) * cell, Math.floor(at / labels.length) * cell, cell - Number(cell > 8), cell - Number(cell > 8));
  });
  for (let y = 0; y < height; y++) {
    pen.fillStyle = ramp[Math.round((1 - y / height) * (ramp.length - 1))];
    pen.fillRect(height + 12, y, 10, 1);
  }
  pen.fillStyle = theme.value.faint;
  legend.forEach((text, at) => pen.fillText(text, height + 28, height - 8 - (at * (height - 16)) / (legend.length - 1)));
  pen.fillText("Row to column", height + 28, height / 4);
}

function listenToMatrix(canvas: HTMLCanvasElement): void {
  canvas.addEventListener("pointermove", (event) => {
    const { labels = [], bytes = [] } = matrix.value?.answer ?? {};
    const { x, y } = pointerAt(canvas, event);
    const [column, row] = [x, y].map((pixel) => Math.floor((pixel / canvas.clientHeight) * labels.length));
    canvas.title = column < labels.length ? `From rank ${labels[row]} to ${labels[column]}: ${size(bytes[row * labels.length + column])}` : "";
  });
}

const flowColumns: Column<Answer["traffic"][number]>[] = [
  { heading: "From", value: (flow) => flow.from },
  { heading: "To", value: (flow) => flow.to },
  { heading: "Messages", value: (flow) => flow.messages, show: count },
  { heading: "Bytes", value: (flow) => flow.bytes, show: size },
];

const collectiveColumns: Column<Answer["collectives"][number]>[] = [
  { heading: "Collective", value: (call) => call.name, isName: true },
  { heading: "Calls", value: (call) => call.calls, show: count },
  { heading: "Bytes", value: (call) => call.bytes, show: size },
];

export function Matrix() {
  if (!matrix.value) return null;
  const { traffic, collectives } = matrix.value.answer;
  if (traffic.length + collectives.length === 0) return <p class="empty">No traffic between ranks lies here.</p>;
  return (
    <>
      {traffic.length > 0 && <div class="matrix"><Canvas id="matrix" draw={drawMatrix} listen={listenToMatrix} /></div>}
      {traffic.length > 0 && <Table columns={flowColumns} rows={traffic} />}
      {collectives.length > 0 && <Table columns={collectiveColumns} rows={collectives} />}
    </>
  );
}
