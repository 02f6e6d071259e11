// The answer: the ledger, and every finding with its evidence.
import type { Verdict as Answer } from "../data/answers";
import { hasTimeline, verdict } from "../data/loads";
import { change, run, view } from "../data/view";
import { counted } from "../format";
import { viewOfFinding } from "../timeline/evidence";
import { goToLastCall } from "../timeline/jumps";
import { showSource } from "./CallCard";
import { Ledger } from "./Ledger";

// What stands between backticks is a name.
function Sentence({ text }: { text: string }) {
  const pieces = text.split("`");
  return <>{pieces.length % 2 ? pieces.map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece)) : text} </>;
}

const List = ({ items }: { items: string[] }) =>
  items.length > 0 ? <ul>{items.map((text, at) => <li key={at}><Sentence text={text} /></li>)}</ul> : null;

function LastCalls({ number, stuck }: { number: number; stuck: Answer["stuck"] }) {
  const ranks = [...new Set(stuck.flatMap(({ rank, awaited }) => [rank, awaited]))].toSorted((one, other) => one - other);
  if (ranks.length === 0) return null;
  return (
    <p>
      The last call of rank{" "}
      {ranks.slice(0, 32).map((rank) => <button key={rank} class="link" onClick={() => goToLastCall(rank, viewOfFinding(number))}>{rank}</button>)}
    </p>
  );
}

function Finding({ number, answer }: { number: number; answer: Answer }) {
  const { kind, evidence, advice, place, function: name } = answer.findings[number];
  const { sentences: [headline, ...rest], listed, accuses } = answer.evidence[number];
  const show = () => change(viewOfFinding(number));
  // A click that ends the marking of text, or is a button's, is not meant for the finding.
  const onClick = ({ target }: MouseEvent) => getSelection()?.isCollapsed && !(target as Element).closest("button") && show();
  return (
    <article class={accuses ? "finding accusing" : "finding"} aria-current={view.finding.value === number} onClick={onClick}>
      <p>
        <b><Sentence text={headline} /></b>
        {rest.slice(0, rest.length - listed).map((text, at) => <Sentence key={at} text={text} />)}
      </p>
      <List items={rest.slice(rest.length - listed)} />
      <p class="actions">
        <button onClick={show}>Show the evidence</button>
        {place && <button onClick={() => showSource(name ?? "", place)}>{place.split("/").at(-1)}</button>}
      </p>
      {kind === "unfinished" && hasTimeline.value && <LastCalls number={number} stuck={answer.stuck} />}
      <div class="faint"><List items={evidence} /></div>
      {advice && <p><Sentence text={advice} /></p>}
    </article>
  );
}

export function Verdict() {
  if (!verdict.value) return <section class="verdict scroll"><p class="finding faint">Looking for what holds the job back…</p></section>;
  const { answer } = verdict.value;
  const { findings, notes, is_all_clear, summary } = answer;
  const remarks = [...notes, ...run.value!.warnings.map(({ text }) => `Warning: ${text}.`)];
  return (
    <section class="verdict scroll">
      <Ledger verdict={answer} />
      {findings.length > 0
        ? <h2>{counted(findings.length, "finding")} <small>in the whole run</small></h2>
        : <p class={is_all_clear ? "finding healthy" : "finding"}><b>{summary}</b></p>}
      {findings.map((_, number) => <Finding key={number} number={number} answer={answer} />)}
      <p class="faint">{run.value!.summary}</p>
      {remarks.map((text, at) => <p key={at} class="faint"><Sentence text={text} /></p>)}
    </section>
  );
}
