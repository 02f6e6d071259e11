// Beside the timeline: the call that was clicked, and the legend.
import { pinned, pinnedCall, profile } from "../data/loads";
import { change, view } from "../data/view";
import { percent } from "../format";
import { CallCard, Swatch } from "./CallCard";

function Legend() {
  if (!profile.value) return null;
  const { rows, busy_ns } = profile.value.answer;
  const hidden = view.value.hidden.split("\n").filter(Boolean);
  const toggle = (name: string) =>
    change({ hidden: (hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name]).join("\n") });
  return (
    <table class={profile.isStale.value ? "legend loading" : "legend"}>
      <thead>
        <tr>
          <th class="name">{hidden.length > 0 ? <button onClick={() => change({ hidden: "" })}>Show all</button> : "Function"}</th>
          <th title="Anywhere on the stack">Incl.</th>
          <th title="Innermost">Excl.</th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, 60).map((row) => (
          <tr key={row.name}>
            <td class="name" title={row.name}>
              <label>
                <input type="checkbox" checked={!hidden.includes(row.name)} onChange={() => toggle(row.name)} />
                <Swatch of={row} />
                {row.name}
              </label>
            </td>
            <td>{percent(row.inclusive_ns, busy_ns)}</td>
            <td>{percent(row.exclusive_ns, busy_ns)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export const Side = () => (
  <aside>
    {pinnedCall.value && (
      <section id="pinned">
        <CallCard call={pinnedCall.value.answer} mostFrames={200} />
        <button onClick={() => change({ expanded: pinned.value?.lane ?? -1 })}>Nested calls</button>{" "}
        <button onClick={() => (pinned.value = null)}>Close</button>
      </section>
    )}
    <Legend />
  </aside>
);
