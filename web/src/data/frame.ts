// A picture of the timeline, as /api/frame sends it.

interface Header {
  from_ns: number;
  cell_ns: number;
  columns: number;
  cell_bytes: number;
  marked: boolean;
  functions: { name: string | null; short?: string; category: string }[]; // null is idle
  labels: string[];
  first_lanes: number[];
  first_ranks: number[];
  last_ranks: number[];
  lanes: number;
}

export interface Frame extends Header {
  rows: number;
  cells: Uint8Array | Uint32Array; // into `functions`, row by row
  marks: Uint8Array | null;
}

export async function decodeFrame(response: Response): Promise<Frame> {
  const bytes = await response.arrayBuffer();
  const start = 4 + new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.slice(4, start))) as Header;
  const size = header.labels.length * header.columns;
  return {
    ...header,
    rows: header.labels.length,
    cells: header.cell_bytes === 1 ? new Uint8Array(bytes, start, size) : new Uint32Array(bytes, start, size),
    marks: header.marked ? new Uint8Array(bytes, start + size * header.cell_bytes, size) : null,
  };
}
