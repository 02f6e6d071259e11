import { profile } from "../data/tables";
import { change, hiddenNames } from "../data/view";
import { counted, percent } from "../format";
import { Swatch } from "./CallCard";

const mostRows = 60;

function toggle(name: string): void {
  const hidden = hiddenNames.value;
  change({ hidden: (hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name]).join("\n") });
}

function Rows() {
  const { rows, busy_ns, count } = profile.value!.answer;
  return (
    <tbody>
      {rows.slice(0, mostRows).map((row) => (
        <tr key={row.name}>
          <td class="name" title={row.name}>
            <label>
              <input type="checkbox" checked={!hiddenNames.value.includes(row.name)} onChange={() => toggle(row.name)} />
              <Swatch of={row} />
              {row.short}
            </label>
          </td>
          <td>{percent(row.inclusive_ns, busy_ns)}</td>
          <td>{percent(row.exclusive_ns, busy_ns)}</td>
        </tr>
      ))}
      {count > mostRows && <tr><td class="name faint" colSpan={3}>The profile has all {counted(count, "function")}.</td></tr>}
    </tbody>
  );
}

export const Legend = () => (
  <section class={profile.isStale.value ? "legend scroll loading" : "legend scroll"}>
    <table>
      <thead>
        <tr><th class="name">Function</th><th title="Anywhere on the stack">Incl.</th><th title="Innermost">Excl.</th></tr>
      </thead>
      {profile.value && <Rows />}
    </table>
  </section>
);
