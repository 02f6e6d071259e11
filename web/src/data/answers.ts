// What the server's routes give. Times are nanoseconds from the start of the run.

export interface Status { indexed: boolean; judged: boolean; done: number; total: number }

export interface Run {
  format: string;
  inputs: string[];
  summary: string;
  span_ns: number | null;
  lanes: number;
  has_timeline: boolean;
  is_sampled: boolean;
  depth: number;
  first_from_ns: number;
  first_until_ns: number;
  first_ranks: string;
  warnings: { text: string }[];
}

// Of a table, `count` rows pass the filter, out of `total`. Only the first of them come.
export interface Counted { count: number; total: number }

export interface Named { name: string; short: string; category: string }

// The work between recorded calls is no function, so it has no calls to count, measure or mark.
export const isGap = ({ name }: { name: string }) => name === "(outside recorded calls)";

export interface Spread { mean_ns: number; min_ns: number; min_rank: number; max_ns: number; max_rank: number }

export interface ProfileRow extends Named {
  path?: string[];
  calls: number | null;
  inclusive_ns: number;
  exclusive_ns: number;
  exclusive: Spread;
}

export interface Profile extends Counted { busy_ns: number; rows: ProfileRow[] }

export interface Finding {
  kind: string;
  cause: string | null;
  ranks: number[];
  function: string | null;
  place: string | null;
  advice: string | null;
  evidence: string[];
}

// How to show a finding. The last `listed` sentences are the items of a list.
export interface Evidence {
  sentences: string[];
  listed: number;
  accuses: boolean;
  command: string;
  from_ns: number | null;
  until_ns: number | null;
  ranks: string;
  is_function: boolean;
}

export interface Cause { cause: string; label: string }

// `over_time` has every cause, with its share of each stretch of `bin_ns`.
export interface Verdict {
  findings: Finding[];
  evidence: Evidence[];
  notes: string[];
  is_all_clear: boolean;
  summary: string;
  workers: string;
  causes: (Cause & { share: number })[];
  bin_ns: number;
  over_time: (Cause & { shares: number[] })[];
  gpus: unknown[] | null;
  iterations: { mean_ns: number } | null;
  stuck: { rank: number; awaited: number }[];
  efficiency: { parallel: number | null; load_balance: number; communication: number };
}

// A rank, a host or ranks that are alike. Times are means; `causes_ns` is in the order of the verdict's `over_time`.
export interface RankRow { name: string; ranks: string; size: number; useful_ns: number; lost_ns: number; causes_ns: number[] }
export interface Ranks extends Counted { rows: RankRow[] }

// `place` and `lane` are of the lane, the rank or the place that was asked for.
export interface Lanes { count: number; ranks: string; place: number | null; lane: number | null }

// `from`, `to` and `place` count the lanes that were asked for.
export interface Arrow { from: number; to: number; begin_ns: number; end_ns: number; count: number }
export interface Note { place: number; kind: string; begin_ns: number; end_ns: number; name: string; values: string }
export interface Notes { notes: Note[]; too_many_notes: boolean }

export interface Overlay extends Notes {
  message_count: number;
  bundled: boolean;
  messages: Arrow[];
  flows: Arrow[];
  path: Arrow[];
}

export interface Lane { rank: number; thread: number; kind: string; lane_name: string; host: string }

// `calls` has five numbers for each: depth, function, begin, end, and how many short calls it stands for.
export interface Nesting extends Lane, Notes { functions: Named[]; calls: number[] }

export interface Link {
  kind: "awaited" | "send" | "receive" | "launch" | "kernel";
  lane: number;
  label: string;
  at_ns: number;
  waited_ns: number;
  function: string;
}

// All but `stack` is about the call at `depth`, which is 0 outside of any.
export interface Call extends Lane {
  depth: number;
  previous_ns: number | null;
  next_ns: number | null;
  stack: (Named & { begin_ns: number | null; end_ns: number | null; estimated: boolean; source: string })[];
  transfers: { operation: string; peer: number | null; bytes: number; source: string }[];
  details: { name: string; values: string }[];
  links: Link[];
}

export interface Hit { found: boolean; lane: number; place: number; depth: number; begin_ns: number; end_ns: number }
export interface Hits { count: number; number: number }
export interface Transfer { found: boolean; lane: number; at_ns: number }

export interface Source {
  file: string;
  line: number;
  note: string;
  lines: { number: number; text: string; sampled_ns: number; in_calls_ns: number }[];
}

export interface Lengths {
  count: number;
  total_ns: number;
  min_ns: number;
  max_ns: number;
  bins: { from_ns: number; until_ns: number; count: number }[];
}

export interface SiteRow {
  operation: string;
  file: string | null;
  line: number | null;
  path: string[] | null;
  place: string;
  type: string | null;
  unit: string;
  count: number;
  total: number;
  min: number;
  mean: number;
  max: number;
  site: number;
  context: number;
}

export interface Sites extends Counted {
  rows: SiteRow[];
  internal_left_out: number;
  heap: { label: string; bytes: number; objects: number }[];
}

// `bytes` and `shades` go row by row. A shade is a number into `ramp`, or -1 for nothing. `legend` has the amounts at
// even steps from the ramp's start to its end.
export interface Matrix extends Counted {
  labels: string[];
  bytes: number[];
  shades: number[];
  ramp: string[];
  legend: string[];
  traffic: { from: number; to: number; messages: number; bytes: number }[];
  collectives: { name: string; calls: number; bytes: number }[];
}
