// What has gone wrong, and the way back to a server that was started again.
import { connection, problem } from "../data/api";
import { Field } from "./Field";

const troubles = {
  lost: "The connection to ranksight is lost. Check that it and the ssh tunnel still run. If it was started again, paste its new URL:",
  refused: "ranksight was started again, and has a new token. To keep this view, paste its new URL:",
  silent: "ranksight does not answer. It may be very busy, or paused as by Ctrl-Z. The page goes on once it answers.",
};

// A server that answers here may print another port, since a tunnel lies between.
function reconnect(text: string): void {
  const [, port, token] = /^http:\/\/(?:localhost|127\.0\.0\.1)(:\d+)?\/\?token=(\w+)/.exec(text) ?? [];
  problem.value = token ? "" : "That is not the URL that ranksight printed.";
  const origin = connection.value === "refused" ? location.origin : `http://${location.hostname}${port ?? ""}`;
  if (token) location.replace(`${origin}/?token=${token}${location.hash}`);
}

export function Alert() {
  const state = connection.value;
  return (
    <>
      {state !== "open" && (
        <p role="alert">{troubles[state]} {state !== "silent" && <Field id="url" label="URL, then Enter" text="" onEnter={reconnect} />}</p>
      )}
      {problem.value && <p role="alert">{problem.value} <button onClick={() => (problem.value = "")}>Close</button></p>}
    </>
  );
}
