// All that is known of one call.
import { colourOf } from "../colours";
import type { Call, Lane, Link, Named } from "../data/answers";
import { connection } from "../data/api";
import { pinnedCall } from "../data/loads";
import { change, noCall, noChoice, plainTable, run, view } from "../data/view";
import { duration, exactly, size } from "../format";
import { followLink } from "../timeline/jumps";

export function laneTitle({ rank, thread, kind, lane_name, host }: Lane): string {
  const name = lane_name || (thread || kind === "gpu" ? `${kind === "gpu" ? "stream" : "thread"} ${thread}` : "");
  return [`Rank ${rank}`, name, host && `on ${host}`].filter(Boolean).join(", ");
}

export const Swatch = ({ of }: { of: Named }) => <i class="swatch" style={{ background: colourOf(of) }} />;

export const showSource = (chosen: string, place: string) => change({ ...plainTable, tab: "source", chosen, place });

// Samples do not tell when a function was called or has returned.
const lengthOf = ({ begin_ns, end_ns, estimated }: Call["stack"][number]) =>
  begin_ns === null || end_ns === null || estimated ? "" : duration(end_ns - begin_ns);

// The call and its callers.
export function CallStack({ call, mostFrames }: { call: Call; mostFrames: number }) {
  const frames = call.stack.slice(0, call.depth).toReversed();
  return (
    <>
      <b>{laneTitle(call)}</b>
      {frames.length === 0 && <p class="faint">Outside any recorded call.</p>}
      {frames.slice(0, mostFrames).map((frame, at) => (
        <div key={at} class="frame"><Swatch of={frame} /><span class="name">{frame.short}</span><span>{lengthOf(frame)}</span></div>
      ))}
      {frames.length > mostFrames && <p class="faint">and {frames.length - mostFrames} more above</p>}
    </>
  );
}

function linkText({ kind, label, waited_ns, function: name }: Link): string {
  const words = { awaited: `Waits ${duration(waited_ns)} for`, send: "Sent by", receive: "Received by", launch: "Launched by", kernel: "Launches on" };
  return `${words[kind]} rank ${label}${name && `: ${name}`}`;
}

function argumentsOf({ name, values }: Call["details"][number]): [string, string][] {
  try {
    const parsed: unknown = JSON.parse(values);
    if (parsed?.constructor !== Object) return [[name, values]];
    // Numbers past 2^53 are kept as they were written.
    const written = (key: string) => values.split(`${JSON.stringify(key)}:`)[1]?.match(/^\s*(-?\d{16,})[,}\s]/)?.[1];
    return Object.entries(parsed).map(([key, value]) => [key, typeof value === "string" ? value : written(key) ?? JSON.stringify(value)]);
  } catch {
    return [[name, values]];
  }
}

function Facts({ call }: { call: Call }) {
  const { name, begin_ns, end_ns, estimated } = call.stack[call.depth - 1];
  const [begins, ends] = estimated ? ["Sampled from", "Until"] : ["Begins", "Ends"];
  const facts: [string, string][] = [
    ...(begin_ns === null || end_ns === null ? [] : [[begins, exactly(begin_ns)], [ends, exactly(end_ns)]] as [string, string][]),
    ...call.transfers.map(({ operation, peer, bytes }): [string, string] =>
      [operation.replace("_", " "), [bytes > 0 && size(bytes), peer !== null && `rank ${peer}`].filter(Boolean).join(", ")]),
    ...call.details.flatMap(argumentsOf),
  ];
  return <dl class="facts" aria-label={name}>{facts.map(([key, value], at) => [<dt key={at}>{key}</dt>, <dd key={`${at}.`}>{value}</dd>])}</dl>;
}

function Card({ call }: { call: Call }) {
  const own = call.stack[call.depth - 1];
  if (!own) return <p class="faint">Outside any recorded call.</p>;
  const place = call.transfers.find(({ source }) => source)?.source ?? own.source;
  return (
    <>
      <p class="own" title={own.name}><Swatch of={own} /><b>{own.short}</b> {lengthOf(own)}</p>
      {call.links.map((link, at) => <p key={at}><button class="link" onClick={() => followLink(link)}>{linkText(link)}</button></p>)}
      {(place || run.value!.format === "ranksight") && (
        <p><button class="link" onClick={() => showSource(own.name, place)}>{place.split("/").at(-1) || "Source"}</button></p>
      )}
      <Facts call={call} />
      {call.stack.length > 1 && call.stack.map((frame, at) => (
        <button key={at} class="frame" title={frame.name} aria-pressed={at + 1 === call.depth} onClick={() => change({ ...noChoice, callDepth: at + 1 })}>
          <Swatch of={frame} /><span class="name">{frame.short}</span><span>{lengthOf(frame)}</span>
        </button>
      )).toReversed()}
    </>
  );
}

export function CallCard() {
  const isStale = pinnedCall.isStale.value;
  const call = isStale && connection.value !== "open" ? null : pinnedCall.value?.answer;
  return (
    <section id="pinned" class={isStale ? "scroll loading" : "scroll"}>
      <header>
        <b>{call ? laneTitle(call) : "This call has not come yet."}</b>
        <button onClick={() => change({ expanded: view.lane.value })}>Nested calls</button>
        <button onClick={() => change(noCall)}>Close</button>
      </header>
      {call && <Card call={call} />}
    </section>
  );
}
