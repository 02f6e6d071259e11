import { isDark, switchTheme } from "../colours";
import { problem } from "../data/api";
import { faultOfRanks } from "../data/ranks";
import { change, onlyRanks, run, view, wholeRun } from "../data/view";
import { savePicture } from "../timeline/Timeline";
import { Field } from "./Field";
import { showsHelp } from "./Help";
import { Search } from "./Search";

function filter(text: string): void {
  const ranks = text.replace(/\s*([,-])\s*/g, "$1").replace(/\s+/g, ",").replace(/,$/, "");
  problem.value = faultOfRanks(ranks);
  if (!problem.value && ranks !== view.ranks.value) change(onlyRanks(ranks));
}

function Toggle({ name, label }: { name: "arrows" | "path"; label: string }) {
  const isOn = view[name].value === 1;
  return <button aria-pressed={isOn} onClick={() => change({ [name]: Number(!isOn) })}>{label}</button>;
}

const orders = [["", "By rank"], ["lost", "By lost time"], ["host", "By host"], ["likeness", "By likeness"]];

const TimelineTools = () => (
  <>
    <Search />
    <Field id="ranks" label="Ranks" hint=": 0-3,8" text={view.ranks.value} onType={(text) => text || filter("")} onLeave={filter} />
    <select aria-label="Order of ranks" value={view.order.value}
            onChange={({ currentTarget }) => change({ order: currentTarget.value, first: 0, count: 0 })}>
      {orders.map(([order, label]) => <option key={order} value={order}>{label}</option>)}
    </select>
    <select aria-label="Depth" value={view.depth.value} onChange={({ currentTarget }) => change({ depth: Number(currentTarget.value) })}>
      {Array.from({ length: Math.min(run.value!.depth, 256) + 1 }, (_, at) => (
        <option key={at} value={at}>{at ? `Depth ${at}` : "Innermost"}</option>
      ))}
    </select>
    <Toggle name="arrows" label="Messages" />
    <Toggle name="path" label="Critical path" />
    <button onClick={() => change(wholeRun)}>Whole run</button>
    <button onClick={savePicture}>Save PNG</button>
  </>
);

export const Toolbar = () => (
  <header class="toolbar">
    <h1 title={run.value!.inputs.join(" ")}>{run.value!.inputs[0].replace(/\/+$/, "").split("/").at(-1)}</h1>
    {run.value!.has_timeline && <TimelineTools />}
    <button onClick={switchTheme}>{isDark.value ? "Light" : "Dark"}</button>
    <button aria-label="Help" onClick={() => (showsHelp.value = true)}>?</button>
  </header>
);
