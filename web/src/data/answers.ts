// What the server's routes give. Times are nanoseconds from the start of the run.

export interface Status { indexed: boolean; judged: boolean; done: number; total: number }

export interface Run {
  format: string;
  inputs: string[];
  summary: string;
  span_ns: number | null;
  lanes: number;
  has_timeline: boolean;
  depth: number;
  first_from_ns: number;
  first_until_ns: number;
  first_ranks: string;
  warnings: { text: string }[];
}

export interface Named { name: string; category: string }
export interface Spread { mean_ns: number; min_ns: number; min_rank: number; max_ns: number; max_rank: number }

export interface ProfileRow extends Named {
  path?: string[];
  calls: number | null;
  inclusive_ns: number;
  exclusive_ns: number;
  exclusive: Spread;
}

export interface Profile { busy_ns: number; count: number; rows: ProfileRow[] }

export interface Evidence {
  sentences: string[];
  accuses: boolean;
  command: string;
  from_ns: number | null;
  until_ns: number | null;
  ranks: string;
}

export interface Verdict {
  findings: { ranks: number[]; function: string | null }[];
  evidence: Evidence[];
  notes: string[];
  partial: boolean;
  summary: string;
  efficiency: { parallel: number | null; load_balance: number; communication: number };
}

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

export interface Call extends Lane {
  stack: (Named & { begin_ns: number | null; end_ns: number | null; source: string })[];
  transfers: { operation: string; peer: number | null; bytes: number; source: string }[];
  details: { name: string; values: string }[];
}

export interface Hit { found: boolean; lane: number; place: number; begin_ns: number; end_ns: number }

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
  unit: string;
  count: number;
  total: number;
  min: number;
  max: number;
}

// `bytes` and `shades` go row by row. A shade is a number into `ramp`, or -1 for nothing. `legend` has the amounts at
// even steps from the ramp's start to its end.
export interface Matrix {
  labels: string[];
  bytes: number[];
  shades: number[];
  ramp: string[];
  legend: string[];
  traffic: { from: number; to: number; messages: number; bytes: number }[];
  collectives: { name: string; calls: number; bytes: number }[];
}
