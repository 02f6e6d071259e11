// All that is known of one place on a lane.
import { colourOf } from "../colours";
import type { Call, Lane, Named } from "../data/answers";
import { duration, size } from "../format";

export function laneTitle({ rank, thread, kind, lane_name, host }: Lane): string {
  const name = lane_name || (thread || kind === "gpu" ? `${kind === "gpu" ? "stream" : "thread"} ${thread}` : "");
  return [`Rank ${rank}`, name, host && `on ${host}`].filter(Boolean).join(", ");
}

export const Swatch = ({ of }: { of: Named }) => <i class="swatch" style={{ background: colourOf(of) }} />;

// Innermost first.
export function CallCard({ call, mostFrames }: { call: Call; mostFrames: number }) {
  const frames = call.stack.toReversed();
  return (
    <div class="call">
      <b>{laneTitle(call)}</b>
      {frames.length === 0 && <p class="faint">Outside any recorded call.</p>}
      {frames.slice(0, mostFrames).map((frame, at) => (
        <div key={at} class="frame">
          <Swatch of={frame} />
          <span class="name" title={frame.name}>{frame.name}</span>
          <span>{frame.begin_ns === null || frame.end_ns === null ? "" : duration(frame.end_ns - frame.begin_ns)}</span>
          {frame.source && <small>{frame.source}</small>}
        </div>
      ))}
      {frames.length > mostFrames && <p class="faint">and {frames.length - mostFrames} more callers</p>}
      {call.transfers.map(({ operation, peer, bytes, source }, at) => (
        <p key={at}>
          {[operation.replace("_", " "), bytes > 0 && size(bytes), peer !== null && `rank ${peer}`].filter(Boolean).join(", ")}
          {source && <small> {source}</small>}
        </p>
      ))}
      {call.details.map(({ name, values }, at) => <p key={at}><small>{name}</small> <code>{values}</code></p>)}
    </div>
  );
}
