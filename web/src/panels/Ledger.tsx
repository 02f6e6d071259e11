// The ledger's bar, whose parts lead to their evidence.
import type { Verdict } from "../data/answers";
import { percent } from "../format";
import { showCause } from "../timeline/evidence";

export function Ledger({ verdict: { causes, workers, efficiency } }: { verdict: Verdict }) {
  if (causes.length === 0) return null;
  return (
    <div class="ledger">
      <h2>Where the time goes</h2>
      <div class="bar" aria-hidden>
        {causes.map(({ cause, label, share }) => (
          <i key={cause} title={label} style={{ flexGrow: share, background: `var(--${cause})` }} onClick={() => showCause(cause)} />
        ))}
      </div>
      <p>
        {causes.map(({ cause, label, share }) => (
          <button key={cause} class="link" onClick={() => showCause(cause)}>
            <i class="swatch" style={{ background: `var(--${cause})` }} />{label} {percent(share)}
          </button>
        ))}
      </p>
      <small>
        {workers}{" "}
        {efficiency.parallel !== null && `Parallel efficiency is ${percent(efficiency.parallel)}: load balance ` +
          `${percent(efficiency.load_balance)} times communication ${percent(efficiency.communication)}.`}
      </small>
    </div>
  );
}
