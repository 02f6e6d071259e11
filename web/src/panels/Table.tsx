import type { ComponentChildren } from "preact";
import { change, view } from "../data/view";

export interface Column<Row> {
  heading: string;
  value: (row: Row) => number | string | null;
  show?: (value: number, row: Row) => ComponentChildren;
  sort?: string; // the field by which the server sorts
  kind?: "name" | "name place"; // a place is cut at its start
  onChoose?: (row: Row) => unknown;
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  onChoose?: (row: Row) => unknown;
  isChosen?: (row: Row) => boolean;
}

function Heading({ heading, sort, kind }: Pick<Column<never>, "heading" | "sort" | "kind">) {
  if (!sort) return <th class={kind}>{heading}</th>;
  const [isSorted, rises] = [view.sort.value === sort, view.rising.value === 1];
  return (
    <th class={kind} aria-sort={isSorted ? (rises ? "ascending" : "descending") : undefined}>
      <button onClick={() => change({ sort, rising: Number(isSorted ? !rises : Boolean(kind)) })}>
        {heading}{isSorted && (rises ? " ↑" : " ↓")}
      </button>
    </th>
  );
}

// Tab comes to the first row. The arrows go on from there, to other rows and to the links in a row.
function onKeyDown(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  const row = target.closest("tr")!;
  const stops = [row, ...row.querySelectorAll("button")];
  const ways: Record<string, Element | null | undefined> = {
    ArrowDown: row.nextElementSibling,
    ArrowUp: row.previousElementSibling,
    ArrowRight: stops[stops.indexOf(target as HTMLButtonElement) + 1],
    ArrowLeft: stops[stops.indexOf(target as HTMLButtonElement) - 1],
  };
  if (event.altKey || !(event.key === "Enter" || Object.hasOwn(ways, event.key))) return;
  event.preventDefault();
  if (event.key === "Enter") target.click();
  else (ways[event.key] as HTMLElement | null)?.focus();
}

function Cell<Row>({ column, row }: { column: Column<Row>; row: Row }) {
  const value = column.value(row);
  const shown = value !== null && column.show ? column.show(value as number, row) : value;
  const onClick = (event: Event) => {
    event.stopPropagation();
    column.onChoose!(row);
  };
  return (
    <td class={column.kind} title={String(value ?? "")}>
      {column.onChoose ? <button class="link" tabIndex={-1} onClick={onClick}>{shown}</button> : <bdi>{shown}</bdi>}
    </td>
  );
}

// Pointing at a cell gives its exact value.
export function Table<Row>({ columns, rows, onChoose, isChosen }: Props<Row>) {
  return (
    <div class="scroll">
      <table>
        <thead><tr>{columns.map(({ heading, sort, kind }) => <Heading key={heading} heading={heading} sort={sort} kind={kind} />)}</tr></thead>
        <tbody onKeyDown={onChoose && onKeyDown}>
          {rows.map((row, line) => (
            <tr key={line} class={onChoose && "choosable"} tabIndex={onChoose && (line > 0 ? -1 : 0)} aria-current={isChosen?.(row)}
                onClick={() => onChoose?.(row)}>
              {columns.map((column) => <Cell key={column.heading} column={column} row={row} />)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

// For a table without rows. `what` is in the plural.
export function Nothing({ what, reason }: { what: string; reason?: string | false }) {
  if (view.find.value) return <p class="empty">No row has “{view.find.value}”.</p>;
  return <p class="empty">{reason || `No ${what} lie here.`}</p>;
}
