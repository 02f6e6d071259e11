// Requests to the server, and answers that follow the state of the page.
import { type ReadonlySignal, computed, effect, signal } from "@preact/signals";

export type Parameters = Record<string, string | number>;

export const isConnected = signal(true);
export const problem = signal("");

const token = new URLSearchParams(location.search).get("token") ?? "";

export function address(route: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams({ token });
  for (const [name, value] of Object.entries(parameters)) if (value !== "") query.set(name, String(value));
  return `${route}?${query}`;
}

async function request(url: string, abort?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal: abort }).catch((error: Error) => {
    if (error.name !== "AbortError") isConnected.value = false;
    throw error;
  });
  isConnected.value = true;
  if (response.ok) return response;
  problem.value = ((await response.json()) as { error: string }).error;
  throw new Error(problem.value);
}

export async function ask<Answer>(route: string, parameters?: Parameters): Promise<Answer> {
  return (await request(address(`api/${route}`, parameters))).json();
}

export interface Loaded<Answer> { answer: Answer; asked: Parameters }

// An answer that stays until the next has come. `wanted` gives null where none is needed.
export interface Followed<Answer> extends ReadonlySignal<Loaded<Answer> | null> { isStale: ReadonlySignal<boolean> }

interface Manner<Answer> {
  // With a pause, it waits for the page to come to rest and cancels what is outdated. Without, one request is under way
  // at a time, and all but the last that come up meanwhile are dropped.
  pause?: number;
  decode?: (response: Response) => Promise<Answer>;
}

export function follow<Answer>(route: string, wanted: () => Parameters | null, manner: Manner<Answer> = {}) {
  const loaded = signal<Loaded<Answer> | null>(null);
  const question = computed(() => JSON.stringify(wanted()));
  const decode = manner.decode ?? ((response) => response.json());
  let isBusy = false;

  async function load(abort?: AbortSignal): Promise<void> {
    const text = question.peek();
    const asked = JSON.parse(text) as Parameters | null;
    isBusy = true;
    try {
      const answer = asked && (await decode(await request(address(`api/${route}`, asked), abort)));
      if (!abort?.aborted) loaded.value = asked && { answer: answer as Answer, asked };
    } catch {
      // `request` has told the user.
    }
    isBusy = false;
    if (!abort && question.peek() !== text) await load();
  }

  effect(() => {
    const isNeeded = question.value !== "null";
    if (!isConnected.value) return undefined;
    if (!manner.pause || !isNeeded) {
      if (!isBusy) queueMicrotask(() => void (isBusy || load()));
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
  return Object.assign(computed(() => loaded.value), { isStale }) as Followed<Answer>;
}
