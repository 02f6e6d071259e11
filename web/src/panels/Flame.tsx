// The call paths of the selection, as wide as their time. A click zooms into one and leads to its longest call.
import { colourOf, inkOn } from "../colours";
import { type ProfileRow, isGap } from "../data/answers";
import { tree } from "../data/tables";
import { change, view } from "../data/view";
import { duration, percent } from "../format";
import { goToLongest } from "../timeline/jumps";

const rowHeight = 19;

// `start` and `width` are shares of the whole graph.
interface Box { row: ProfileRow; key: string; start: number; width: number }

const keyOf = (path: string[]) => path.join("\n");

// States that overlap can add up to more than their caller. They then share its width.
function boxesOf(rows: ProfileRow[], busy: number): Box[] {
  const callees = new Map<string, ProfileRow[]>();
  for (const row of rows) {
    const caller = keyOf(row.path!.slice(0, -1));
    callees.set(caller, [...(callees.get(caller) ?? []), row]);
  }
  const place = (caller: string, time: number, start: number, width: number): Box[] => {
    const own = callees.get(caller) ?? [];
    const scale = width / Math.max(1, time, own.reduce((sum, row) => sum + row.inclusive_ns, 0));
    return own.flatMap((row) => {
      const box = { row, key: keyOf(row.path!), start, width: row.inclusive_ns * scale };
      start += box.width;
      return box.key ? [box, ...place(box.key, row.inclusive_ns, box.start, box.width)] : [];
    });
  };
  return place("", busy, 0, 1);
}

function choose({ row, key }: Box): unknown {
  const flame = key === view.flame.value ? "" : key;
  if (!flame || isGap(row)) return change({ flame });
  return goToLongest({ name: row.name, path: key }, { flame, chosen: row.name, place: "" });
}

export function Flame() {
  if (!tree.value) return null;
  const { rows, busy_ns } = tree.value.answer;
  if (busy_ns === 0) return <p class="empty">No calls or samples lie here.</p>;
  const boxes = boxesOf(rows, busy_ns);
  const focus = boxes.find((box) => box.key === view.flame.value) ?? { start: 0, width: 1 };
  return (
    <div class="scroll flame">
      {boxes.map((box) => {
        const { row, key } = box;
        const left = Math.max(0, (box.start - focus.start) / focus.width);
        const width = Math.min(1, (box.start + box.width - focus.start) / focus.width) - left;
        if (!(width >= 0.0005)) return null;
        const background = colourOf(row);
        const top = `${(row.path!.length - 1) * rowHeight}px`;
        return (
          <button key={key} style={{ left: `${100 * left}%`, width: `${100 * width}%`, top, background, color: inkOn(background) }}
                  title={`${row.name}\n${duration(row.inclusive_ns)}, ${percent(box.width)}`} onClick={() => choose(box)}>
            {width > 0.012 && row.short}
          </button>
        );
      })}
    </div>
  );
}
