// Answers that follow the state of the page.
import { type ReadonlySignal, computed, effect, signal } from "@preact/signals";
import { type Parameters, connection, request } from "./api";

export interface Loaded<Answer> { answer: Answer; asked: Parameters }

// An answer that stays until the next has come.
export interface Followed<Answer> extends ReadonlySignal<Loaded<Answer> | null> {
  isStale: ReadonlySignal<boolean>;
  fresh: ReadonlySignal<Answer | null>;
}

interface Manner<Answer> {
  // With a pause, it waits for the page to come to rest and cancels what is outdated. Without, one request is under way
  // at a time, and all but the last that come up meanwhile are dropped.
  pause?: number;
  decode?: (response: Response) => Promise<Answer>;
}

// A silent server may only be busy, so its requests are left to run.
const canAsk = computed(() => connection.value === "open" || connection.value === "silent");

// `wanted` gives null where no answer is needed.
export function follow<Answer>(route: string, wanted: () => Parameters | null, manner: Manner<Answer> = {}): Followed<Answer> {
  const loaded = signal<Loaded<Answer> | null>(null);
  const question = computed(() => JSON.stringify(wanted()));
  const decode = manner.decode ?? ((response) => response.json());
  let isBusy = false;

  async function load(abort?: AbortSignal): Promise<void> {
    const text = question.peek();
    const asked = JSON.parse(text) as Parameters | null;
    isBusy = true;
    try {
      const answer = asked && (await decode(await request(route, asked, abort)));
      if (!abort?.aborted) loaded.value = asked && { answer: answer as Answer, asked };
    } catch {
      // `request` has told the user.
    }
    isBusy = false;
    if (!abort && question.peek() !== text) await load();
  }

  effect(() => {
    const isNeeded = question.value !== "null";
    if (isNeeded && !canAsk.value) return undefined;
    if (!manner.pause || !isNeeded) {
      if (!isBusy || manner.pause) queueMicrotask(() => void ((isBusy && !manner.pause) || load()));
      return undefined;
    }
    const cancel = new AbortController();
    const timer = setTimeout(() => load(cancel.signal), manner.pause);
    return () => {
      clearTimeout(timer);
      cancel.abort();
    };
  });
  const isStale = computed(() => JSON.stringify(loaded.value?.asked ?? null) !== question.value);
  const fresh = computed(() => (isStale.value ? null : loaded.value?.answer ?? null));
  return Object.assign(computed(() => loaded.value), { isStale, fresh });
}
