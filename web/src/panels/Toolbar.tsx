import { signal } from "@preact/signals";
import { isDark, switchTheme } from "../colours";
import { ask, follow, problem } from "../data/api";
import { change, future, past, redo, run, undo, view, wholeRun } from "../data/view";
import { savePicture } from "../timeline/Timeline";
import { goToHit } from "../timeline/moves";
import { showsHelp } from "./Help";

const typed = signal("");
const suggestions = follow<{ names: string[] }>("names", () => (typed.value ? { part: typed.value } : null), { pause: 80 });

// The first Enter marks every hit, and each further one goes to the next.
async function search(text: string, back: boolean): Promise<void> {
  if (text === view.value.mark) return goToHit(back);
  const { names } = text ? await ask<{ names: string[] }>("names", { part: text }) : { names: [""] };
  problem.value = names.length > 0 ? "" : `No function has “${text}” in its name.`;
  if (names.length > 0) change({ mark: names.includes(text) ? text : names[0] });
}

function filter(text: string): void {
  const ranks = text.replaceAll(" ", "");
  const isList = /^(\d{1,9}(-\d{1,9})?(,|$))*$/.test(ranks);
  problem.value = isList ? "" : "Write ranks as in 0-3,8.";
  if (isList) change({ ranks: ranks.replace(/,$/, ""), first: 0, count: 0 });
}

function Toggle({ name, label }: { name: "arrows" | "path"; label: string }) {
  const isOn = view.value[name] === 1;
  return <button aria-pressed={isOn} onClick={() => change({ [name]: Number(!isOn) })}>{label}</button>;
}

// A field takes the text of the view only when that changes, so that what is being typed stays.
function TimelineTools() {
  const { mark, ranks, depth } = view.value;
  return (
    <>
      <input id="search" type="search" list="names" placeholder="Search functions  /" aria-label="Search functions"
             ref={(input) => { if (input && input.dataset.shown !== mark) input.value = input.dataset.shown = mark; }}
             onInput={({ currentTarget }) => { typed.value = currentTarget.value; if (!typed.value) change({ mark: "" }); }}
             onKeyDown={({ key, shiftKey, currentTarget }) => key === "Enter" && search(currentTarget.value, shiftKey)} />
      <datalist id="names">{suggestions.value?.answer.names.map((name) => <option key={name} value={name}>{name}</option>)}</datalist>
      <button disabled={!mark} title="Previous hit (P)" aria-label="Previous hit" onClick={() => goToHit(true)}>‹</button>
      <button disabled={!mark} title="Next hit (N)" aria-label="Next hit" onClick={() => goToHit(false)}>›</button>
      <input id="ranks" key={ranks} defaultValue={ranks} placeholder="Ranks: 0-3,8" aria-label="Ranks"
             onChange={({ currentTarget }) => filter(currentTarget.value)} />
      <select aria-label="Depth" value={depth} onChange={({ currentTarget }) => change({ depth: Number(currentTarget.value) })}>
        {Array.from({ length: Math.min(run.value!.depth, 256) + 1 }, (_, at) => (
          <option key={at} value={at}>{at ? `Depth ${at}` : "Innermost"}</option>
        ))}
      </select>
      <Toggle name="arrows" label="Messages" />
      <Toggle name="path" label="Critical path" />
      <button disabled={past.value.length === 0} onClick={undo}>Undo</button>
      <button disabled={future.value.length === 0} onClick={redo}>Redo</button>
      <button onClick={() => change(wholeRun)}>Whole run</button>
      <button onClick={savePicture}>Save PNG</button>
    </>
  );
}

export const Toolbar = () => (
  <header class="toolbar">
    <h1 title={run.value!.inputs.join(" ")}>{run.value!.inputs[0].replace(/\/+$/, "").split("/").at(-1)}</h1>
    <span class="faint summary">{run.value!.summary}</span>
    {run.value!.has_timeline && <TimelineTools />}
    <button onClick={switchTheme}>{isDark.value ? "Light" : "Dark"}</button>
    <button aria-label="Help" onClick={() => (showsHelp.value = true)}>?</button>
  </header>
);
