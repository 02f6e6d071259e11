// Sorts tables and reads out heat maps. The page is whole without it.
"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => ({ row, cell: row.cells[heading.cellIndex] }));
  const numeric = rows.some(({ cell }) => "key" in cell.dataset);
  const order = heading.getAttribute("aria-sort");
  const falling = order ? order === "ascending" : numeric;
  const rising = numeric
    ? (a, b) => Number(a.cell.dataset.key ?? 0) - Number(b.cell.dataset.key ?? 0)
    : (a, b) => a.cell.textContent.localeCompare(b.cell.textContent, "en", { numeric: true });
  rows.sort(falling ? (a, b) => rising(b, a) : rising);
  body.append(...rows.map(({ row }) => row));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
}

for (const heading of document.querySelectorAll("th:not(:empty)")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

// A name that does not fit shows whole when it is pointed at or clicked.
for (const name of document.querySelectorAll("td.name, .legend span")) {
  name.title = name.textContent;
  name.tabIndex = -1;
}

function readOut(figure) {
  const [labels, texts] = [".labels", ".texts"].map((list) =>
    Array.from(figure.querySelector(list).children, (item) => item.textContent));
  const numbers = atob(figure.querySelector("data").value);
  const cells = figure.querySelector(".cells");
  const outline = cells.appendChild(document.createElement("div"));
  const readout = document.createElement("output");
  readout.textContent = "Point at a cell for its value.";
  figure.prepend(readout);
  const size = labels.length;
  const cellAt = (fraction) => Math.max(0, Math.min(size - 1, Math.floor(fraction * size)));
  const percent = (count) => `${(100 * count) / size}%`;
  const point = ({ clientX, clientY }) => {
    const box = cells.getBoundingClientRect();
    const row = cellAt((clientY - box.top) / box.height);
    const column = cellAt((clientX - box.left) / box.width);
    const at = 2 * (row * size + column);
    const text = texts[numbers.charCodeAt(at) + 256 * numbers.charCodeAt(at + 1)];
    readout.textContent = `From ${figure.dataset.noun} ${labels[row]} to ${labels[column]}: ${text}`;
    Object.assign(outline.style, { top: percent(row), left: percent(column), width: percent(1), height: percent(1) });
  };
  for (const event of ["pointermove", "pointerdown"]) cells.addEventListener(event, point);
}

document.querySelectorAll("figure.heat").forEach(readOut);
