// The answers that the tabs and the legend keep up to date.
import { computed } from "@preact/signals";
import type * as answers from "./answers";
import type { Parameters } from "./api";
import { follow } from "./follow";
import { hasTimeline, judged, laneCount, laneList, lanes, pinnedCall, verdict } from "./loads";
import { run, span, times, view } from "./view";

const within = (from: number, until: number): Parameters => (from === 0 && until >= span.value ? {} : { from, until });

export const selection = computed((): Parameters | null => {
  const { selectedFrom, selectedUntil, selectedRanks } = view;
  return selectedUntil.value ? { ...within(selectedFrom.value, selectedUntil.value), ranks: selectedRanks.value } : null;
});

export const someLanes = computed(() => (lanes.value.count < laneCount.value ? { ...laneList.value, ...lanes.value } : null));

// What the tables are about: the selection, or else all that is in view.
export const scope = computed((): Parameters =>
  selection.value ?? { ...within(times.value.from, times.value.until), ranks: view.ranks.value, ...someLanes.value });

const atRest = { pause: 200 };
const onTab = (tab: string, more: () => Parameters | null) => () => (run.value && view.tab.value === tab ? more() : null);
const sorting = () => ({ sort: view.sort.value, rising: view.rising.value, find: view.find.value });
const sortedScope = () => ({ ...scope.value, ...sorting() });

export const ranksInView = follow<answers.Lanes>("lanes", () => someLanes.value, atRest);

export const profile = follow<answers.Profile>("profile", () => run.value && scope.value, atRest);
const isSorted = computed(() => Boolean(view.sort.value || view.find.value));
const sortedProfile = follow<answers.Profile>("profile", onTab("profile", () => (isSorted.value ? sortedScope() : null)), atRest);
export const profileTable = computed(() => (isSorted.value ? sortedProfile : profile));

export const tree = follow<answers.Profile>("profile", onTab("flame", () => ({ ...scope.value, tree: 1, top: 1500 })), atRest);
export const sites = follow<answers.Sites>("sites", onTab("sites", sortedScope), atRest);
export const matrix = follow<answers.Matrix>("matrix", onTab("matrix", () => ({ ...sortedScope(), sort: view.sort.value || "bytes" })), atRest);

export const ranks = follow<answers.Ranks>("ranks", onTab("ranks", () =>
  judged.value ? { ...laneList.value, ...sorting(), sort: view.sort.value || "lost_ns" } : null), atRest);

// The functions that the histogram and the search are about.
export const sought = computed((): Parameters | null => {
  const name = view.chosen.value || view.mark.value;
  if (!hasTimeline.value || !(name || view.part.value)) return null;
  return name ? { name } : { part: view.part.value };
});

export const lengths = follow<answers.Lengths>("lengths", onTab("profile", () =>
  sought.value && { ...scope.value, ...sought.value }), atRest);

// What was chosen last, else the call that is picked, else the first finding.
export const source = follow<answers.Source>("source", onTab("source", (): Parameters => {
  const call = pinnedCall.value?.answer;
  const finding = verdict.value?.answer.findings[0];
  if (view.chosen.value || view.place.value) return { name: view.chosen.value, place: view.place.value };
  if (call?.depth) return { name: call.stack[call.depth - 1].name, place: call.transfers[0]?.source ?? "" };
  return { name: finding?.function ?? "", place: finding?.place ?? "" };
}));
