// A frame as pixels, one for each cell.
import { channels, colourOf, theme } from "../colours";
import type { Frame } from "../data/frame";
import { hiddenNames } from "../data/view";

// By the frame's own numbers; null for what is idle or hidden.
export function coloursOf(frame: Frame): (string | null)[] {
  const unseen = new Set(hiddenNames.value);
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
