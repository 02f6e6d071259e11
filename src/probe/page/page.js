// Sorts tables, and shows what a narrow screen hides of them. The page is whole without it.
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

for (const table of document.querySelectorAll(".table:has(.extra)")) {
  const button = Object.assign(document.createElement("button"), { className: "columns", textContent: "All columns" });
  button.addEventListener("click", () => button.setAttribute("aria-pressed", table.classList.toggle("whole")));
  table.after(button);
}
