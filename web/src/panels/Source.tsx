// The lines of a function or around a call site, with the time of all ranks on each.
import { useEffect, useRef } from "preact/hooks";
import { source } from "../data/tables";
import { duration, percent } from "../format";

export function Source() {
  const asked = useRef<HTMLTableRowElement>(null);
  const loaded = source.value;
  useEffect(() => asked.current?.scrollIntoView({ block: "center" }), [loaded]);
  if (!loaded) return null;
  if (!loaded.asked.name && !loaded.asked.place) return <p class="empty">Choose a function, a call site or a call to see its source.</p>;
  const { file, line, note, lines } = loaded.answer;
  if (!file) return <p class="empty"><b>{loaded.asked.name}</b> {note}</p>;
  const most = Math.max(...lines.flatMap((one) => [one.sampled_ns, one.in_calls_ns]));
  return (
    <div class="column">
      {note && <p class="remark">{note}</p>}
      <div class="scroll" tabIndex={0}>
        <table class="source">
          <thead>
            <tr>
              <th title="From samples, with what the line calls">Time, about</th>
              <th title="Exact">In MPI and I/O</th>
              <th aria-label="Share" />
              <th>Line</th>
              <th class="name" title={file}>{file.split("/").at(-1)}</th>
            </tr>
          </thead>
          <tbody>
            {lines.map(({ number, text, sampled_ns, in_calls_ns }) => (
              <tr key={number} ref={number === line ? asked : undefined} aria-current={number === line}>
                <td>{sampled_ns > 0 && duration(sampled_ns)}</td>
                <td>{in_calls_ns > 0 && duration(in_calls_ns)}</td>
                <td><div class="bar"><i style={{ width: percent(Math.max(sampled_ns, in_calls_ns), most) }} /></div></td>
                <td class="faint">{number}</td>
                <td class="name" title={text}><code>{text}</code></td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
