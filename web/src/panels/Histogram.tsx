// The lengths of the calls that are chosen or searched for. A bar leads to its longest.
import { lengths } from "../data/tables";
import { change, noMark } from "../data/view";
import { count, duration, percent } from "../format";
import { goToLongest } from "../timeline/jumps";

export function Histogram() {
  if (!lengths.value) return null;
  const { answer, asked: { name = "", part = "" } } = lengths.value;
  const most = Math.max(1, ...answer.bins.map((bin) => bin.count));
  return (
    <figure class={lengths.isStale.value ? "beside loading" : "beside"} id="lengths">
      <figcaption>
        <b class="name" title={String(name)}>{name || `All with “${part}”`}</b>
        <button disabled={!name} onClick={() => change({ ...noMark, mark: String(name) })}>Mark</button>
        <p class="faint">
          {answer.count ? `${count(answer.count)} here, of ${duration(answer.total_ns / answer.count)} on average` : "None begins here."}
        </p>
      </figcaption>
      <div class="bins">
        {answer.bins.map(({ from_ns, until_ns, count: calls }) => (
          <button key={from_ns} disabled={calls === 0} title={`${duration(from_ns)} to ${duration(until_ns)}: ${count(calls)}`}
                  onClick={() => goToLongest({ name, part, shortest: from_ns, longest: until_ns - 1 })}>
            <i style={{ height: calls ? `max(2px, ${percent(calls, most)})` : "0" }} />
          </button>
        ))}
      </div>
      {answer.count > 0 && (
        <p class="ends faint"><span>{duration(answer.min_ns)}</span>logarithmic<span>{duration(answer.max_ns)}</span></p>
      )}
    </figure>
  );
}
