// Zooming and panning.
import { laneCount, lanes } from "../data/loads";
import { change, timeWindow, times } from "../data/view";

export function laneWindow(first: number, count: number, all = laneCount.value): { first: number; count: number } {
  const whole = Math.max(1, Math.min(all, Math.round(count)));
  const start = Math.max(0, Math.min(all - whole, Math.round(first)));
  return { first: start, count: whole === all ? 0 : whole };
}

// `anchor`, from 0 to 1, stays where it is.
export function zoomTime(factor: number, anchor = 0.5): void {
  const length = times.value.until - times.value.from;
  change(timeWindow(times.value.from + anchor * length * (1 - factor), length * factor), true);
}

export function zoomLanes(factor: number, anchor = 0.5): void {
  const { first, count } = lanes.value;
  const next = factor < 1 ? Math.floor(count * factor) : Math.ceil(count * factor);
  change(laneWindow(first + anchor * (count - next), next), true);
}

// By shares of what is in view.
export function pan(across: number, down: number): void {
  const length = times.value.until - times.value.from;
  const { first, count } = lanes.value;
  const rows = Math.sign(down) * Math.ceil(Math.abs(down) * count);
  change({ ...timeWindow(times.value.from + across * length, length), ...laneWindow(first + rows, count) }, true);
}
