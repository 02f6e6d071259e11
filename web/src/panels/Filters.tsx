// All that narrows what the timeline and the tables show, each with a button that drops it.
import { laneCount, lanes } from "../data/loads";
import { ranksText } from "../data/ranks";
import { type View, change, hiddenNames, noMark, noSelection, onlyRanks, span, times, view } from "../data/view";
import { count, counted, elided, exactly, instant } from "../format";

function filters(): [string | false, Partial<View>][] {
  const { from, until } = times.value;
  const [start, end] = [from, until].map((time) => instant(time, (until - from) / 100, until));
  const { ranks, depth, mark, selectedFrom, selectedUntil, selectedRanks } = view;
  const selected = `--from ${exactly(selectedFrom.value)} --until ${exactly(selectedUntil.value)}${selectedRanks.value && ` --ranks ${selectedRanks.value}`}`;
  return [
    [(from > 0 || until < span.value) && `${start} to ${end}`, { from: 0, until: 0 }],
    [ranks.value && `Only ${ranksText(ranks.value)}`, onlyRanks("")],
    [lanes.value.count < laneCount.value && `${count(lanes.value.count)} of ${counted(laneCount.value, "lane")}`, { first: 0, count: 0 }],
    [depth.value > 0 && `Depth ${depth.value}`, { depth: 0 }],
    [hiddenNames.value.length > 0 && `${counted(hiddenNames.value.length, "function")} hidden`, { hidden: "" }],
    [mark.value && `Marked: ${elided(mark.value, 40)}`, noMark],
    [selectedUntil.value > 0 && `Selected: ${selected}`, noSelection],
  ];
}

export function Filters() {
  const active = filters().filter(([text]) => text);
  return (
    <div class="filters">
      {active.length === 0 && <span class="faint">The whole run, all ranks. Shift and drag to select; ? lists the keys.</span>}
      {active.map(([text, dropped]) => (
        <span key={Object.keys(dropped)[0]} class="chip">
          <span class="name">{text}</span>
          <button aria-label={`Drop ${text}`} onClick={() => change(dropped)}>×</button>
        </span>
      ))}
    </div>
  );
}
