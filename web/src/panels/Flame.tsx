// The call paths of the selection, as wide as their time. A click zooms into one, and on its callers out again.
import { useState } from "preact/hooks";
import { colourOf, inkOn } from "../colours";
import type { ProfileRow } from "../data/answers";
import { tree } from "../data/loads";
import { duration, percent } from "../format";

const rowHeight = 19;

interface Box { row: ProfileRow; key: string; depth: number; start: number; filled: number }

function boxesOf(rows: ProfileRow[]): Box[] {
  const root = { start: 0, filled: 0 };
  const boxes = new Map<string, Box>();
  for (const row of rows.toSorted((one, other) => one.path!.length - other.path!.length)) {
    const path = row.path!;
    const caller = path.length === 1 ? root : boxes.get(JSON.stringify(path.slice(0, -1)));
    if (!caller) continue;
    const key = JSON.stringify(path);
    boxes.set(key, { row, key, depth: path.length - 1, start: caller.start + caller.filled, filled: 0 });
    caller.filled += row.inclusive_ns;
  }
  return [...boxes.values()];
}

export function Flame() {
  const [zoomed, setZoomed] = useState("");
  if (!tree.value) return null;
  const { rows, busy_ns } = tree.value.answer;
  if (busy_ns === 0) return <p class="empty">No calls or samples lie here.</p>;
  const boxes = boxesOf(rows);
  const focus = boxes.find((box) => box.key === zoomed);
  const [start, whole] = focus ? [focus.start, focus.row.inclusive_ns] : [0, busy_ns];
  return (
    <div class="scroll flame">
      {boxes.map(({ row, key, depth, start: own }) => {
        const left = Math.max(0, (own - start) / whole);
        const width = Math.min(1, (own + row.inclusive_ns - start) / whole) - left;
        if (width < 0.0005) return null;
        const background = colourOf(row);
        const style = { left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * rowHeight}px`, background, color: inkOn(background) };
        return (
          <button key={key} style={style} onClick={() => setZoomed(key === zoomed ? "" : key)}
                  title={`${row.name}\n${duration(row.inclusive_ns)}, ${percent(row.inclusive_ns, busy_ns)}`}>
            {width > 0.012 && row.name}
          </button>
        );
      })}
    </div>
  );
}
