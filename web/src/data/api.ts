// Requests to the server.
import { signal } from "@preact/signals";

export type Parameters = Record<string, string | number>;

// A server that is `silent` takes requests and does not answer. One that has `refused` has another token.
export const connection = signal<"open" | "lost" | "silent" | "refused">("open");
export const problem = signal("");

const token = new URLSearchParams(location.search).get("token") ?? "";

export async function request(route: string, parameters: Parameters = {}, abort?: AbortSignal): Promise<Response> {
  const query = new URLSearchParams({ token });
  for (const [name, value] of Object.entries(parameters)) if (value !== "") query.set(name, String(value));
  const response = await fetch(`api/${route}?${query}`, { signal: abort }).catch((error: Error) => {
    if (error.name !== "AbortError") connection.value = error.name === "TimeoutError" ? "silent" : "lost";
    throw error;
  });
  connection.value = response.status === 403 ? "refused" : "open";
  if (response.ok) return response;
  const isTooLong = response.status === 414 || response.status === 431;
  const why = isTooLong ? "That list of ranks is too long." : ((await response.json()) as { error: string }).error;
  if (response.status !== 403) problem.value = why;
  throw new RequestFailed(why);
}

class RequestFailed extends Error {}

export async function ask<Answer>(route: string, parameters?: Parameters, abort?: AbortSignal): Promise<Answer> {
  return (await request(route, parameters, abort)).json();
}

// The user has been told of these, so what has asked needs no handler of its own.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof RequestFailed || connection.value !== "open") event.preventDefault();
});
