// Puts the proof of a finding, or of a part of the ledger, on the timeline.
import type { Evidence, Finding } from "../data/answers";
import { hasTimeline, verdict } from "../data/loads";
import { type View, change, noChoice, noMark, onlyRanks, plainTable, span, timeWindow, wholeRun } from "../data/view";

const afresh = { ...wholeRun, ...onlyRanks(""), ...noMark, ...noChoice, ...plainTable, depth: 0, hidden: "", order: "", large: 0, path: 0, finding: -1 };

const stepsInView = 12;

// A stretch of the judged time, at most `length` long, that has more of a cause than the share `outdone` of all such.
function stretchWith(cause: string | null, length: number, outdone: number): Partial<View> {
  const { over_time, bin_ns } = verdict.value!.answer;
  const shares = over_time.find((part) => part.cause === cause)?.shares ?? [];
  const isJudged = shares.map((_, bin) => over_time.some((part) => part.shares[bin] > 0));
  const [first, end] = [isJudged.indexOf(true), isJudged.lastIndexOf(true) + 1];
  if (first < 0) return {};
  const reach = Math.min(end - first, Math.ceil(length / bin_ns));
  const sums = shares.slice(first, end - reach + 1).map((_, at) => shares.slice(first + at, first + at + reach).reduce((sum, share) => sum + share));
  const wanted = sums.toSorted((one, other) => one - other)[Math.floor(outdone * (sums.length - 1))];
  return timeWindow((first + sums.indexOf(wanted)) * bin_ns, Math.min(length, reach * bin_ns));
}

function timesOf({ kind, cause }: Finding, { command, from_ns, until_ns }: Evidence): Partial<View> {
  const step = verdict.value!.answer.iterations?.mean_ns;
  // The very worst steps tend to have a cause of their own.
  if (from_ns === null || until_ns === null) return command === "frame" ? stretchWith(cause, step ? stepsInView * step : span.value, 0.75) : {};
  // Past the end of a hung job there is room to draw who waits for whom.
  return kind === "unfinished" ? { from: from_ns, until: Math.ceil(until_ns + 0.6 * (until_ns - from_ns)) } : timeWindow(from_ns, until_ns - from_ns);
}

export function viewOfFinding(number: number): Partial<View> {
  const finding = verdict.value!.answer.findings[number];
  const evidence = verdict.value!.answer.evidence[number];
  const { command, ranks, is_function } = evidence;
  const chosen = is_function ? finding.function! : "";
  const tab = command === "sites" || command === "matrix" ? command : "profile";
  return {
    ...afresh,
    ...timesOf(finding, evidence),
    finding: number,
    ranks,
    chosen,
    place: finding.place ?? "",
    // The critical path is of the hosts. A finding about a kind of call has no chain of waiting to draw.
    ...(command === "frame" ? { path: Number(!verdict.value!.answer.gpus?.length) } : { mark: hasTimeline.value && finding.kind !== "unfinished" ? chosen : "" }),
    tab: finding.place && tab === "profile" ? "source" : tab,
  };
}

// Its finding, or else the twentieth of the run that has most of it, with the ranks that lose most first.
export function showCause(cause: string): void {
  const number = verdict.value!.answer.findings.findIndex((finding) => finding.cause === cause);
  change(number >= 0 ? viewOfFinding(number) : { ...afresh, ...stretchWith(cause, span.value / 20, 1), tab: "ranks", order: "lost" });
}
