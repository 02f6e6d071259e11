// Beside the timeline: the answer, and below it the call that is picked or else the legend.
import { computed } from "@preact/signals";
import { hasTimeline, pinned } from "../data/loads";
import { CallCard } from "./CallCard";
import { Legend } from "./Legend";
import { Verdict } from "./Verdict";

const hasCall = computed(() => pinned.value !== null);

export const Side = () => (
  <aside>
    <Verdict />
    {hasTimeline.value && (hasCall.value ? <CallCard /> : <Legend />)}
  </aside>
);
