import type { Evidence } from "../data/answers";
import { chosenFunction, verdict, wholeProfile } from "../data/loads";
import { change, noSelection, run, timeWindow, wholeRun } from "../data/view";
import { percent } from "../format";

// What stands between backticks is a name.
function Sentence({ text }: { text: string }) {
  const pieces = text.split("`");
  return <>{pieces.length % 2 ? pieces.map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece)) : text} </>;
}

function show({ command, from_ns, until_ns, ranks }: Evidence, name: string | null): void {
  const times = from_ns === null || until_ns === null ? {} : timeWindow(from_ns, until_ns - from_ns);
  const tab = command === "sites" || command === "matrix" ? command : "profile";
  chosenFunction.value = wholeProfile.value?.answer.rows.find((row) => row.name === name)?.name ?? "";
  change({ ...wholeRun, ...noSelection, ...times, ranks, tab, path: Number(command === "frame") });
}

export function Verdict() {
  if (!verdict.value) return <section class="verdict"><p class="finding faint">Looking for what holds the job back…</p></section>;
  const { findings, evidence, notes, partial, summary, efficiency } = verdict.value.answer;
  const remarks = [...notes, ...run.value!.warnings.map(({ text }) => `Warning: ${text}.`)];
  return (
    <section class="verdict">
      <div class="findings">
        {evidence.length === 0 && <p class={partial ? "finding" : "finding healthy"}><b>{summary}</b></p>}
        {evidence.map((one, at) => (
          <button key={at} class={one.accuses ? "finding accusing" : "finding"} title="Show the evidence"
                  onClick={() => show(one, findings[at].function)}>
            <b><Sentence text={one.sentences[0]} /></b>
            {one.sentences.slice(1).map((text) => <Sentence key={text} text={text} />)}
          </button>
        ))}
        {remarks.length > 0 && <p class="faint">{remarks.map((text) => <Sentence key={text} text={text} />)}</p>}
      </div>
      {efficiency.parallel !== null && (
        <dl>
          <dt>Parallel efficiency</dt><dd>{percent(efficiency.parallel)}</dd>
          <dt>Load balance</dt><dd>{percent(efficiency.load_balance)}</dd>
          <dt>Communication</dt><dd>{percent(efficiency.communication)}</dd>
        </dl>
      )}
    </section>
  );
}
