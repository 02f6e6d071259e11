// Numbers as the command line writes them.

function scaled(amount: number, step: number, units: string[]): string {
  let unit = 0;
  for (; Math.abs(amount) >= step - 0.5 && unit + 1 < units.length; unit++) amount /= step;
  const decimals = unit === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${units[unit]}`;
}

const timeUnits = ["ns", "µs", "ms", "s"];

export const duration = (nanoseconds: number) => scaled(nanoseconds, 1000, timeUnits);
export const size = (bytes: number) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
export const count = (number: number) => number.toLocaleString("en");
export const counted = (number: number, thing: string) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;
export const percent = (part: number, whole = 1) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

// With as many decimals as tell times `step` apart, in the unit that suits `greatest`.
export function instant(time: number, step: number, greatest = time): string {
  const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.max(1, greatest)) / 3)));
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(1, step))));
  return `${(time / 1000 ** unit).toFixed(decimals)} ${timeUnits[unit]}`;
}

export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

// As --from and --until take it.
export const exactly = (time: number) => `${(time / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;

// Its two ends, which tell more names apart than its start.
export function elided(text: string, most: number): string {
  const half = Math.floor((most - 1) / 2);
  return text.length > most ? `${text.slice(0, most - 1 - half)}…${text.slice(-half)}` : text;
}
