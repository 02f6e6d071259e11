import { render } from "preact";
import type { Run, Status } from "./data/answers";
import { ask, isConnected, problem } from "./data/api";
import { status } from "./data/loads";
import { run, timeWindow, view } from "./data/view";
import { Help, onKey } from "./panels/Help";
import { Side } from "./panels/Side";
import { Tabs } from "./panels/Tabs";
import { Toolbar } from "./panels/Toolbar";
import { Verdict } from "./panels/Verdict";
import { Timeline } from "./timeline/Timeline";
import "./style.css";

async function openRun(judged: boolean): Promise<void> {
  const opened = await ask<Run>("run");
  // The server has a page of its own for a fabric test.
  if (opened.format === "mpigraph") return judged ? location.reload() : undefined;
  document.title = `${opened.inputs[0]} · ranksight`;
  run.value = opened;
  if (location.hash.length > 1) return undefined;
  const { first_from_ns: from, first_until_ns: until, first_ranks: ranks } = opened;
  view.value = { ...view.value, ...timeWindow(from, until - from), ranks };
}

// Often while the server is at work, and then only to notice if it is gone.
async function watchServer(): Promise<void> {
  try {
    const now = await ask<Status>("status");
    if (now.indexed && !run.value) await openRun(now.judged);
    if (!status.value?.judged) status.value = now;
  } catch {
    // `ask` has told the user.
  }
  setTimeout(watchServer, status.value?.judged ? 3000 : 150);
}

function Alert() {
  if (!isConnected.value) {
    return <p role="alert">The connection to ranksight is lost. Check that it and the ssh tunnel still run; this page goes on by itself.</p>;
  }
  return problem.value ? <p role="alert">{problem.value} <button onClick={() => (problem.value = "")}>Close</button></p> : null;
}

function Waiting() {
  const { done = 0, total = 0 } = status.value ?? {};
  return (
    <div class="waiting">
      <p>Reading and indexing the run. The next time it opens at once.</p>
      {total > 0 ? <progress value={done} max={total} /> : <progress />}
    </div>
  );
}

function App() {
  if (!run.value) return <><Alert /><Waiting /></>;
  return (
    <>
      <Alert />
      <Toolbar />
      <Verdict />
      {run.value.has_timeline ? <main><Timeline /><Side /></main> : <p class="empty">This input has no timeline.</p>}
      <Tabs />
      <Help />
    </>
  );
}

addEventListener("keydown", onKey);
render(<App />, document.body);
void watchServer();
