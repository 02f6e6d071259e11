// Gives each heat map pan and zoom, a read-out, a magnifier and the layout by distance.
"use strict";

// The bytes of a `data` element, which stand at the end of the page in the same order.
function attachedBytes(data) {
  const number = Array.from(document.querySelectorAll("data")).indexOf(data);
  const text = atob(document.querySelectorAll("script.attached")[number].text);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function addElement(parent, name, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

// The amounts of one figure. A place is a row and a column as they are laid out.
class HeatCells {
  constructor(figure) {
    this.settings = figure.dataset;
    this.labels = Array.from(figure.querySelector("ol").children, (item) => item.textContent);
    this.shortLabels = Array.from(figure.querySelector("ol").children, (item) => item.title || item.textContent);
    [this.palette, this.bytes] = Array.from(figure.querySelectorAll("data"), attachedBytes);
    this.block = Number(this.settings.block);
    this.width = Number(this.settings.width);
    this.side = Math.ceil(this.labels.length / this.block);
    this.byDistance = "byDistance" in this.settings;
  }

  column(row, shown) { return this.byDistance ? (row + shown) % this.side : shown; }
  offset(row, shown) { return (row * this.side + this.column(row, shown)) * (this.width + (this.block > 1 ? 2 : 0)); }

  // -1 for nothing.
  amount(row, shown) {
    const at = this.offset(row, shown);
    let stored = 0;
    for (let byte = this.width - 1; byte >= 0; byte--) stored = stored * 256 + this.bytes[at + byte];
    return stored - 1;
  }

  sentence(row, shown) {
    const { decimals, unit, rowWords, columnWords } = this.settings;
    const after = this.offset(row, shown) + this.width;
    const [down, across] = this.block > 1 ? this.bytes.subarray(after, after + 2) : [0, 0];
    const amount = this.amount(row, shown);
    const number = (amount / 10 ** decimals).toLocaleString("en", { minimumFractionDigits: Number(decimals) });
    return `${rowWords} ${this.labels[row * this.block + down]} ` +
      `${columnWords} ${this.labels[this.column(row, shown) * this.block + across]}: ` +
      (amount < 0 ? "nothing" : `${number} ${unit}`);
  }

  // A pixel for each cell.
  picture() {
    const spread = "logarithmic" in this.settings ? Math.log : (amount) => amount;
    const [low, high] = [this.settings.low, this.settings.high].map((end) => spread(Number(end)));
    const image = new ImageData(this.side, this.side);
    const pixels = image.data;
    for (let row = 0, at = 0; row < this.side; row++) {
      for (let shown = 0; shown < this.side; shown++) {
        const amount = this.amount(row, shown);
        const place = Math.max(0, Math.min(1, (spread(amount) - low) / (high - low)));
        const colour = 3 * (amount < 0 ? 256 : Math.round(255 * place));
        for (let part = 0; part < 3; part++) pixels[at++] = this.palette[colour + part];
        pixels[at++] = 255;
      }
    }
    const canvas = Object.assign(document.createElement("canvas"), { width: this.side, height: this.side });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }
}

class HeatView {
  constructor(figure) {
    this.figure = figure;
    this.cells = new HeatCells(figure);
    this.picture = this.cells.picture();
    this.frame = figure.querySelector(".cells");
    this.canvas = addElement(this.frame, "canvas", { tabIndex: 0 });
    this.magnifier = addElement(this.frame, "canvas", { className: "magnifier", width: 132, height: 132, hidden: true });
    const bar = addElement(figure, "div", { className: "controls" });
    this.readout = addElement(figure, "output", { textContent: "Point at a cell, or use the arrow keys. To zoom, press + or -, or scroll with Ctrl." });
    figure.prepend(bar, this.readout);
    this.addControls(bar);
    this.listen();
    this.show(0, 0, this.cells.side);
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  addControls(bar) {
    for (const [textContent, factor] of [["Zoom in", 0.5], ["Zoom out", 2], ["Whole", Infinity]])
      addElement(bar, "button", { textContent, onclick: () => this.zoom(factor, 0.5, 0.5) });
    const label = addElement(bar, "label");
    addElement(label, "input", {
      type: "checkbox",
      autocomplete: "off", // or Back would tick it without its layout
      checked: this.cells.byDistance,
      onchange: ({ target }) => {
        this.cells.byDistance = target.checked;
        this.picture = this.cells.picture();
        this.draw();
      },
    });
    label.append(" By distance");
  }

  listen() {
    const fractions = ({ clientX, clientY }) => {
      const box = this.frame.getBoundingClientRect();
      return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    };
    let grip = null;
    this.frame.addEventListener("pointerdown", (event) => {
      const [x, y] = fractions(event);
      grip = [this.left + x * this.span, this.top + y * this.span];
      this.point(x, y);
    });
    this.frame.addEventListener("pointermove", (event) => {
      const [x, y] = fractions(event);
      if (grip && event.buttons) this.show(grip[0] - x * this.span, grip[1] - y * this.span, this.span);
      this.point(x, y);
    });
    this.frame.addEventListener("pointerleave", () => { grip = null; this.magnifier.hidden = true; });
    this.frame.addEventListener("dblclick", () => this.show(0, 0, this.cells.side));
    this.frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.4 : 1 / 1.4, ...fractions(event));
      this.point(...fractions(event));
    }, { passive: false });
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
  }

  // The arrows move a cursor by one cell, and the view follows it.
  onKey(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
    if ((!way && !factor) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const inside = (place) => Math.max(0, Math.min(this.cells.side - 1, place));
    const [x, y] = (this.cursor = (this.cursor ?? [0, 0]).map((place, axis) => inside(place + (way?.[axis] ?? 0))));
    const fractions = () => [(x + 0.5 - this.left) / this.span, (y + 0.5 - this.top) / this.span];
    if (factor) this.zoom(factor, ...fractions());
    const holding = (edge, place) => Math.max(place + 1 - this.span, Math.min(edge, place));
    this.show(holding(this.left, x), holding(this.top, y), this.span);
    this.point(...fractions());
  }

  zoom(factor, x, y) {
    const span = Math.min(this.cells.side, Math.max(4, this.span * factor));
    this.show(this.left + x * (this.span - span), this.top + y * (this.span - span), span);
  }

  show(left, top, span) {
    const inside = (edge) => Math.max(0, Math.min(this.cells.side - span, edge));
    Object.assign(this, { left: inside(left), top: inside(top), span });
    this.draw();
  }

  draw() {
    const size = Math.max(1, Math.round(this.frame.clientWidth * devicePixelRatio));
    const context = Object.assign(this.canvas, { width: size, height: size }).getContext("2d");
    // Shrinking without smoothing would drop whole rows.
    Object.assign(context, { imageSmoothingEnabled: size < this.span, imageSmoothingQuality: "high" });
    const scale = size / this.span;
    context.setTransform(scale, 0, 0, scale, -this.left * scale, -this.top * scale);
    context.drawImage(this.picture, 0, 0);
    const { shortLabels: labels, block, byDistance } = this.cells;
    this.label(".left-axis text", this.top, ["y"], (cell) => labels[cell * block]);
    this.label(".bottom-axis g", this.left, ["x", "x1", "x2"],
      (cell) => (byDistance ? `+${cell * block}` : labels[cell * block]));
  }

  // Moves an axis's labels to the cells in view.
  label(selector, edge, attributes, textOf) {
    const marks = this.figure.querySelectorAll(`.plot ${selector}`);
    const step = Math.ceil(this.span / marks.length);
    marks.forEach((mark, number) => {
      const cell = (Math.ceil((edge - 0.5) / step) + number) * step;
      const fraction = (cell + 0.5 - edge) / this.span;
      mark.style.visibility = fraction <= 1 ? "" : "hidden";
      if (fraction > 1) return;
      for (const part of [mark, ...mark.children]) {
        for (const name of attributes) if (part.hasAttribute(name)) part.setAttribute(name, `${100 * fraction}%`);
      }
      (mark.querySelector("text") ?? mark).textContent = textOf(cell);
    });
  }

  point(x, y) {
    const cellAt = (place) => Math.max(0, Math.min(this.cells.side - 1, Math.floor(place)));
    const [row, shown] = [cellAt(this.top + y * this.span), cellAt(this.left + x * this.span)];
    this.cursor = [shown, row];
    this.readout.textContent = this.cells.sentence(row, shown);
    const [reach, pixels] = [5, 12];
    const context = this.magnifier.getContext("2d");
    context.clearRect(0, 0, 132, 132);
    Object.assign(context, { imageSmoothingEnabled: false, strokeStyle: getComputedStyle(this.figure).getPropertyValue("--path"), lineWidth: 2 });
    const whole = this.cells.side * pixels;
    context.drawImage(this.picture, (reach - shown) * pixels, (reach - row) * pixels, whole, whole);
    context.strokeRect(reach * pixels - 1, reach * pixels - 1, pixels + 2, pixels + 2);
    const beside = (fraction) => `calc(${100 * fraction}% + ${fraction > 0.6 ? -148 : 16}px)`;
    Object.assign(this.magnifier.style, { left: beside(x), top: beside(y) });
    this.magnifier.hidden = false;
  }
}

for (const figure of document.querySelectorAll("figure.live")) new HeatView(figure);
