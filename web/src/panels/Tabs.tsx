import { matrix, profile, scope, sites, tree } from "../data/loads";
import { change, noSelection, view } from "../data/view";
import { instant } from "../format";
import { Flame } from "./Flame";
import { Profile } from "./Profile";
import { Matrix, Sites } from "./Traffic";

const tabs = [
  { id: "profile", label: "Profile", Content: Profile, data: profile },
  { id: "flame", label: "Flame graph", Content: Flame, data: tree },
  { id: "sites", label: "Call sites", Content: Sites, data: sites },
  { id: "matrix", label: "Matrix", Content: Matrix, data: matrix },
];

function scopeText(): string {
  const { from, until, ranks } = scope.value;
  const step = (Number(until) - Number(from)) / 100;
  const [start, end] = [from, until].map((time) => instant(Number(time), step, Number(until)));
  return `${until ? `${start} to ${end}` : "The whole run"}, ${ranks ? `ranks ${ranks}` : "all ranks"}`;
}

export function Tabs() {
  const { id, Content, data } = tabs.find((tab) => tab.id === view.value.tab) ?? tabs[0];
  return (
    <section class="tabs">
      <nav>
        {tabs.map((tab) => <button key={tab.id} aria-pressed={tab.id === id} onClick={() => change({ tab: tab.id })}>{tab.label}</button>)}
        <span class="faint">{scopeText()}</span>
        {view.value.selectedUntil > 0
          ? <button onClick={() => change(noSelection)}>Drop the selection</button>
          : <span class="faint hint">Shift and drag on the timeline to select</span>}
      </nav>
      <div id="tab" class={data.isStale.value ? "loading" : ""}><Content /></div>
    </section>
  );
}
