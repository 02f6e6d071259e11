import { signal } from "@preact/signals";
import { follow } from "../data/follow";
import { sought } from "../data/tables";
import { change, noChoice, noMark, view } from "../data/view";
import { count, counted } from "../format";
import { hits, isOnHit, stepToHit } from "../timeline/search";
import { Field } from "./Field";

const typed = signal("");
const suggestions = follow<{ names: string[] }>("names", () => (typed.value ? { part: typed.value } : null), { pause: 80 });

function onType(text: string): void {
  typed.value = text;
  if (!text) change(noMark);
}

// The first Enter marks every hit, and a further one goes to the next.
function onEnter(part: string): void {
  if (part && part === view.part.value && !view.chosen.value) stepToHit(false);
  else change({ ...noMark, ...noChoice, part });
}

function Count() {
  const found = hits.fresh.value;
  if (!found) return <output id="hits" />;
  return <output id="hits">{isOnHit.value ? `${count(found.number)} of ${count(found.count)}` : counted(found.count, "hit")}</output>;
}

export const Search = () => (
  <>
    <Field id="search" label="Search functions" hint="  /" list="names" text={view.part.value} onType={onType} onEnter={onEnter} />
    <datalist id="names">{suggestions.value?.answer.names.map((name) => <option key={name} value={name}>{name}</option>)}</datalist>
    <Count />
    <button disabled={!sought.value} title="Previous hit (P)" aria-label="Previous hit" onClick={() => stepToHit(true)}>‹</button>
    <button disabled={!sought.value} title="Next hit (N)" aria-label="Next hit" onClick={() => stepToHit(false)}>›</button>
  </>
);
