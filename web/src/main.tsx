import { render } from "preact";
import type { Run, Status } from "./data/answers";
import { ask } from "./data/api";
import { status } from "./data/loads";
import { run, startAt, timeWindow } from "./data/view";
import { onKey } from "./keys";
import { Alert } from "./panels/Alert";
import { Filters } from "./panels/Filters";
import { Help } from "./panels/Help";
import { Side } from "./panels/Side";
import { Tabs } from "./panels/Tabs";
import { Toolbar } from "./panels/Toolbar";
import { Timeline } from "./timeline/Timeline";
import "./style.css";

const patience = 5000;

async function openRun(judged: boolean): Promise<void> {
  const opened = await ask<Run>("run");
  // The server has a page of its own for a fabric test.
  if (opened.format === "mpigraph") return judged ? location.reload() : undefined;
  document.title = `${opened.inputs[0]} · ranksight`;
  run.value = opened;
  const { first_from_ns: from, first_until_ns: until, first_ranks: ranks } = opened;
  return startAt({ ...timeWindow(from, until - from), ranks });
}

// Often while the server is at work, and then only to notice if it is gone.
async function watchServer(): Promise<void> {
  try {
    const now = await ask<Status>("status", {}, AbortSignal.timeout(patience));
    if (now.indexed && !run.value) await openRun(now.judged);
    if (!status.value?.judged) status.value = now;
  } catch {
    // `ask` has told the user.
  }
  setTimeout(watchServer, status.value?.judged ? 3000 : 150);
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
      <main>
        <Side />
        <div class="column">
          {run.value.has_timeline ? <><Filters /><Timeline /></> : <p class="empty">This input has no timeline.</p>}
          <Tabs />
        </div>
      </main>
      <Help />
    </>
  );
}

addEventListener("keydown", onKey);
render(<App />, document.body);
void watchServer();
