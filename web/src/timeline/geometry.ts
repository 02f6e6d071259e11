// Between times and lanes, and the pixels of the timeline's canvas.
import { frame, lanes, plotSize } from "../data/loads";
import { span, times } from "../data/view";

export const gutter = 128;
export const axisHeight = 20;
export const top = axisHeight + 6;

const length = () => times.value.until - times.value.from;
export const laneHeight = () => Math.min(56, plotSize.value.height / lanes.value.count);

export const xOf = (time: number) => gutter + ((time - times.value.from) / length()) * plotSize.value.width;
export const timeAt = (x: number) => times.value.from + ((x - gutter) / plotSize.value.width) * length();

// A place counts the lanes that the rank filter leaves, in their order.
export const yOf = (place: number) => top + (place - lanes.value.first) * laneHeight();
export const placeAt = (y: number) => lanes.value.first + (y - top) / laneHeight();

// Of the frame on screen; it may be before the first or past the last.
export function rowAt(y: number): number {
  if (!frame.value) return -1;
  const { answer, asked } = frame.value;
  return Math.floor(((placeAt(y) - Number(asked.first)) * answer.rows) / answer.lanes);
}

export function yOfRow(row: number): number {
  const { answer, asked } = frame.value!;
  return yOf(Number(asked.first) + (row * answer.lanes) / answer.rows);
}

export const middleOfRow = (row: number) => yOfRow(row + 0.5);

// Of the strips that show the whole run.
export const xInRun = (time: number) => gutter + (time / span.value) * plotSize.value.width;
export const timeInRun = (x: number) => ((x - gutter) / plotSize.value.width) * span.value;
