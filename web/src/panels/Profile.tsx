// Exact statistics of the selection, and the lengths of one function's calls.
import type { ProfileRow } from "../data/answers";
import { chosenFunction, lengths, profile } from "../data/loads";
import { change, run } from "../data/view";
import { count, duration, percent } from "../format";
import { Swatch } from "./CallCard";
import { type Column, Table } from "./Table";

// The work between recorded calls is no function, so it has no calls to count, measure or mark.
const isGap = (row: ProfileRow) => row.name === "(outside recorded calls)";

function Histogram() {
  if (!lengths.value) return <p class="beside faint">Choose a function for the lengths of its calls.</p>;
  const { answer, asked } = lengths.value;
  const most = Math.max(1, ...answer.bins.map((bin) => bin.count));
  return (
    <figure class={lengths.isStale.value ? "beside loading" : "beside"} id="lengths">
      <figcaption>
        <b class="name">{asked.name}</b> <button onClick={() => change({ mark: String(asked.name) })}>Mark</button>
        <p class="faint">
          {answer.count ? `${count(answer.count)} here, of ${duration(answer.total_ns / answer.count)} on average` : "None begins here."}
        </p>
      </figcaption>
      <div class="bins">
        {answer.bins.map((bin) => (
          <i key={bin.from_ns} style={{ height: bin.count ? `max(2px, ${percent(bin.count, most)})` : "0" }}
             title={`${duration(bin.from_ns)} to ${duration(bin.until_ns)}: ${count(bin.count)}`} />
        ))}
      </div>
      {answer.count > 0 && (
        <p class="ends faint"><span>{duration(answer.min_ns)}</span>logarithmic<span>{duration(answer.max_ns)}</span></p>
      )}
    </figure>
  );
}

export function Profile() {
  if (!profile.value) return null;
  const { rows, busy_ns } = profile.value.answer;
  if (rows.length === 0) return <p class="empty">No calls or samples lie here.</p>;
  const columns: Column<ProfileRow>[] = [
    { heading: "Function", value: (row) => row.name, show: (_, row) => <><Swatch of={row} />{row.name}</>, isName: true },
    ...(rows[0].calls === null ? [] : [{ heading: "Calls", value: (row: ProfileRow) => (isGap(row) ? null : row.calls), show: count }]),
    { heading: "Inclusive", value: (row) => row.inclusive_ns, show: duration },
    { heading: "Exclusive", value: (row) => row.exclusive_ns, show: duration },
    { heading: "Share", value: (row) => row.exclusive_ns, show: (time) => percent(time, busy_ns) },
    { heading: "Min @rank", value: (row) => row.exclusive.min_ns, show: (time, row) => `${duration(time)} @${row.exclusive.min_rank}` },
    { heading: "Mean", value: (row) => row.exclusive.mean_ns, show: duration },
    { heading: "Max @rank", value: (row) => row.exclusive.max_ns, show: (time, row) => `${duration(time)} @${row.exclusive.max_rank}` },
  ];
  return (
    <>
      <Table columns={columns} rows={rows} onChoose={(row) => (chosenFunction.value = isGap(row) ? "" : row.name)} />
      {run.value!.has_timeline && <Histogram />}
    </>
  );
}
