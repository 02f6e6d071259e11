// A frame as pixels, one for each cell.
import { channels, colourOf, theme } from "../colours";
import type { Frame } from "../data/frame";
import { hidden } from "../data/view";

// By the frame's own numbers; null for what is idle or hidden.
export function coloursOf(frame: Frame): (string | null)[] {
  const unseen = new Set(hidden.value.split("\n"));
  return frame.functions.map(({ name, category }) => (name === null || unseen.has(name) ? null : colourOf({ name, category })));
}

function pixelOf(colour: string, faded = 0): number {
  const paper = channels(theme.value.paper);
  const [red, green, blue] = channels(colour).map((value, at) => value + (paper[at] - value) * faded);
  return (255 << 24) | (blue << 16) | (green << 8) | red;
}

export class Picture {
  readonly canvas = document.createElement("canvas");
  private image = new ImageData(1, 1);

  // While a function is marked, the rest fades.
  paint(frame: Frame): Picture {
    const { cells, marks, columns, rows } = frame;
    if (cells.length === 0) return this;
    if (this.image.width !== columns || this.image.height !== rows) {
      this.image = new ImageData(columns, rows);
      Object.assign(this.canvas, { width: columns, height: rows });
    }
    const palette = Int32Array.from(coloursOf(frame), (colour) => pixelOf(colour ?? theme.value.idle, marks ? 0.55 : 0));
    const pixels = new Int32Array(this.image.data.buffer);
    for (let at = 0; at < cells.length; at++) pixels[at] = palette[cells[at]];
    const marked = pixelOf(theme.value.mark);
    if (marks) for (let at = 0; at < marks.length; at++) if (marks[at]) pixels[at] = marked;
    this.canvas.getContext("2d")!.putImageData(this.image, 0, 0);
    return this;
  }
}

// For each column, its cells sorted by function: a picture of each function's share over time.
export function sharesOf(frame: Frame, height: number): HTMLCanvasElement {
  const { cells, columns, rows } = frame;
  const colours = coloursOf(frame);
  const distinct = [...new Set(colours.filter((colour) => colour !== null))].toSorted();
  const kinds = Uint8Array.from(colours, (colour) => (colour === null ? distinct.length : distinct.indexOf(colour)));
  const counts = new Uint32Array((distinct.length + 1) * columns);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) counts[kinds[cells[at++]] * columns + column]++;
  }
  const image = new ImageData(columns, height);
  const pixels = new Int32Array(image.data.buffer);
  const palette = [...distinct, theme.value.idle].map((colour) => pixelOf(colour));
  for (let column = 0; column < columns; column++) {
    for (let kind = 0, below = 0, y = 0; kind < palette.length; kind++) {
      below += counts[kind * columns + column];
      for (; y < Math.round((below * height) / rows); y++) pixels[(height - 1 - y) * columns + column] = palette[kind];
    }
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height });
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  return canvas;
}
