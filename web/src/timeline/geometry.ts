// Between times and lanes, and the pixels of the timeline's canvas.
import { frame, lanes, plotSize } from "../data/loads";
import { times } from "../data/view";

export const gutter = 76;
export const axisHeight = 22;
export const stripHeight = 34;
export const top = axisHeight + stripHeight + 6;

const length = () => times.value.until - times.value.from;
export const laneHeight = () => Math.min(56, plotSize.value.height / lanes.value.count);

export const xOf = (time: number) => gutter + ((time - times.value.from) / length()) * plotSize.value.width;
export const timeAt = (x: number) => times.value.from + ((x - gutter) / plotSize.value.width) * length();

// A place counts the lanes that the rank filter leaves.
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
