import type { ComponentChildren, FunctionComponent } from "preact";
import type { Counted } from "../data/answers";
import type { Followed } from "../data/follow";
import { hasTimeline } from "../data/loads";
import { ranksText } from "../data/ranks";
import { matrix, profileTable, ranks, ranksInView, scope, sites, source, tree } from "../data/tables";
import { change, plainTable, view } from "../data/view";
import { count, counted, instant } from "../format";
import { Field } from "./Field";
import { Flame } from "./Flame";
import { Matrix } from "./Matrix";
import { Profile } from "./Profile";
import { Ranks } from "./Ranks";
import { Sites } from "./Sites";
import { Source } from "./Source";

// `row` is what its table counts. Without `scopeText` it is about the selection.
interface Tab { id: string; label: string; Content: FunctionComponent; data: () => Followed<object>; row?: string; scopeText?: () => string }

const tabs: Tab[] = [
  { id: "profile", label: "Profile", Content: Profile, data: () => profileTable.value, row: "function" },
  { id: "source", label: "Source", Content: Source, data: () => source, scopeText: () => "The whole run, all ranks" },
  { id: "flame", label: "Flame graph", Content: Flame, data: () => tree, row: "path" },
  { id: "ranks", label: "Ranks", Content: Ranks, data: () => ranks, row: "row", scopeText: () => `The whole run, ${ranksText(view.ranks.value)}` },
  { id: "sites", label: "Call sites", Content: Sites, data: () => sites, row: "site" },
  { id: "matrix", label: "Matrix", Content: Matrix, data: () => matrix, row: "pair" },
];

function selectionText(): string {
  const { from, until, ranks: list, count: lanes } = scope.value;
  const step = (Number(until) - Number(from)) / 100;
  const [start, end] = [from, until].map((time) => instant(Number(time), step, Number(until)));
  const whose = lanes && !ranksInView.fresh.value ? "the ranks in view" : ranksText(lanes ? ranksInView.fresh.value!.ranks : String(list));
  return `${until ? `${start} to ${end}` : "The whole run"}, ${whose}`;
}

function countText({ data, row }: Tab): string {
  const answer = data().fresh.value as (Counted & { rows?: unknown[]; traffic?: unknown[] }) | null;
  if (!answer || !row) return "";
  const shown = (answer.rows ?? answer.traffic)!.length;
  const first = shown < answer.count ? `the first ${count(shown)} of ` : "";
  return ` · ${first}${answer.count < answer.total ? `${count(answer.count)} found among ` : ""}${counted(answer.total, row)}`;
}

const About = ({ tab }: { tab: Tab }) => <span id="about" class="faint name">{(tab.scopeText ?? selectionText)()}{countText(tab)}</span>;

// The content is made outside, so that it is not made again whenever the answer turns stale.
const Dimmed = ({ tab, children }: { tab: Tab; children: ComponentChildren }) =>
  <div id="tab" class={tab.data().isStale.value ? "loading" : ""}>{children}</div>;

export function Tabs() {
  const tab = tabs.find(({ id }) => id === view.tab.value) ?? tabs[0];
  const isLarge = view.large.value === 1;
  return (
    <section class={isLarge ? "tabs large" : "tabs"}>
      <nav>
        {tabs.map(({ id, label }) => (
          <button key={id} aria-pressed={id === tab.id} onClick={() => change({ ...plainTable, tab: id })}>{label}</button>
        ))}
        <About tab={tab} />
        {tab.row && tab.id !== "flame" && (
          <Field id="find" label="Filter rows" text={view.find.value} onType={(find) => change({ find }, true)} />
        )}
        {hasTimeline.value && <button aria-pressed={isLarge} onClick={() => change({ large: Number(!isLarge) })}>Enlarge</button>}
      </nav>
      <Dimmed tab={tab}><tab.Content /></Dimmed>
    </section>
  );
}
