// Stepping through the calls that are searched for, in the chosen ranks and the selection.
import { computed, signal } from "@preact/signals";
import type { Hit, Hits } from "../data/answers";
import { ask, problem } from "../data/api";
import { follow } from "../data/follow";
import { pinned } from "../data/loads";
import { selection, sought } from "../data/tables";
import { times, view } from "../data/view";
import { goToHit } from "./jumps";

const among = computed(() => sought.value && { ranks: view.ranks.value, ...selection.value, ...sought.value });

const lastHit = signal({ among: "", spot: "" });
export const isOnHit = computed(() =>
  lastHit.value.among === JSON.stringify(among.value) && lastHit.value.spot === JSON.stringify(pinned.value));

export const hits = follow<Hits>("hits", () =>
  among.value && (view.part.value || view.mark.value || isOnHit.value) ? { ...among.value, ...(isOnHit.value ? pinned.value : {}) } : null,
{ pause: 100 });

// From the call that is picked if that is in view, else from the edge of the view; round the end if need be.
async function step(back: boolean): Promise<void> {
  if (!among.value) return;
  const question = { ...among.value, back: Number(back) };
  const { from, until } = times.value;
  const isInView = pinned.value && pinned.value.at >= from && pinned.value.at < until;
  let hit = await ask<Hit>("next", { ...question, ...(isInView ? pinned.value : { at: back ? until : from }) });
  if (!hit.found) hit = await ask<Hit>("next", { ...question, at: back ? Number.MAX_SAFE_INTEGER : 0 });
  problem.value = hit.found ? "" : `No such call begins in ${selection.value ? "the selection" : "these ranks"}.`;
  if (!hit.found) return;
  await goToHit(hit);
  lastHit.value = { among: JSON.stringify(among.value), spot: JSON.stringify(pinned.value) };
}

let turn: Promise<unknown> = Promise.resolve();

// Each step starts where the one before has ended, however quickly the keys are pressed.
export function inTurn(work: () => Promise<void>): void {
  turn = Promise.allSettled([turn]).then(work);
}

export const stepToHit = (back: boolean) => inTurn(() => step(back));
