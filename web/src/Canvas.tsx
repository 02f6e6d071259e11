import { effect, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { theme } from "./colours";
import { elided } from "./format";

export type Pen = CanvasRenderingContext2D;
export interface Size { width: number; height: number }

interface Props {
  id: string;
  // In CSS pixels. It runs again whenever a signal that it reads changes.
  draw: (pen: Pen, size: Size) => void;
  listen?: (canvas: HTMLCanvasElement) => void;
  onResize?: (size: Size) => void;
}

// It fills its box, and is sharp at any pixel density.
export function Canvas({ id, draw, listen, onResize }: Props) {
  const element = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const canvas = element.current!;
    const pen = canvas.getContext("2d", { alpha: false })!;
    const size = signal<Size>({ width: 0, height: 0 });
    const observer = new ResizeObserver(() => {
      [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
      size.value = { width: canvas.clientWidth, height: canvas.clientHeight };
      onResize?.(size.value);
    });
    observer.observe(canvas);
    listen?.(canvas);
    const stop = effect(() => {
      if (size.value.width === 0) return;
      pen.save();
      pen.scale(devicePixelRatio, devicePixelRatio);
      Object.assign(pen, { fillStyle: theme.value.paper, font: "12px system-ui, sans-serif", textBaseline: "middle" });
      pen.fillRect(0, 0, size.value.width, size.value.height);
      draw(pen, size.value);
      pen.restore();
    });
    return () => {
      observer.disconnect();
      stop();
    };
  }, [draw, listen, onResize]);
  return <canvas id={id} ref={element} />;
}

// As much of a name as fits.
export function writeWithin(pen: Pen, text: string, x: number, y: number, room: number): void {
  const most = Math.floor(room / 6.6);
  if (most >= 4) pen.fillText(elided(text, most), x, y, room);
}

export function pointerAt(canvas: HTMLElement, event: MouseEvent): { x: number; y: number } {
  const box = canvas.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}
