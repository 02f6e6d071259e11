import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

export interface Column<Row> {
  heading: string;
  value: (row: Row) => number | string | null;
  show?: (value: number, row: Row) => ComponentChildren;
  isName?: boolean;
}

interface Props<Row> {
  columns: Column<Row>[];
  rows: Row[];
  onChoose?: (row: Row) => void;
}

// Sorts by any column. Pointing at a cell gives its exact value.
export function Table<Row>({ columns, rows, onChoose }: Props<Row>) {
  const [order, setOrder] = useState({ column: -1, sign: -1 });
  const key = columns[order.column]?.value ?? (() => 0);
  const sorted = rows.toSorted((one, other) => order.sign * (Number(key(one)! > key(other)!) - Number(key(one)! < key(other)!)));
  const classOf = (column: Column<Row>) => (column.isName ? "name" : undefined);
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column, at) => (
              <th key={at} class={classOf(column)}>
                <button onClick={() => setOrder({ column: at, sign: order.column === at ? -order.sign : -1 })}>
                  {column.heading}{order.column === at && (order.sign < 0 ? " ↓" : " ↑")}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.map((row, line) => (
            <tr key={line} class={onChoose && "choosable"} onClick={() => onChoose?.(row)}>
              {columns.map((column, at) => {
                const value = column.value(row);
                return (
                  <td key={at} class={classOf(column)} title={String(value ?? "")}>
                    {value !== null && column.show ? column.show(value as number, row) : value}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
