import { signal } from "@preact/signals";

export const showsHelp = signal(false);

const lines = [
  ["W, S or the wheel", "Zoom time in and out"],
  ["A, D, the arrows or a drag", "Pan"],
  ["Shift with W, S, A, D or the wheel", "Zoom and pan the lanes"],
  ["0", "The whole run"],
  ["1 to 9", "The evidence of that finding"],
  ["Shift and drag, or X", "Select, for exact statistics; F zooms to it"],
  ["Click, or H, J, K, L", "Pick a call: the one before, below, above, after"],
  ["U and I", "Pick its caller, and its callee"],
  ["G", "Go to what it waits for, its other end, or its launch"],
  ["Double click, a lane's label, or E", "Open the lane into its nested calls"],
  ["[ and ]", "Call depth"],
  ["/, then Enter", "Mark every hit of a function; N and P go to the next and previous"],
  ["T, then the arrows and Enter", "Choose a row of the table"],
  ["Z and Y, or the browser's buttons", "Back and forward"],
  ["Esc", "Close, or drop the selection"],
];

export function Help() {
  if (!showsHelp.value) return null;
  return (
    <dialog open aria-label="Keys">
      <dl>{lines.map(([keys, effect]) => [<dt key={keys}>{keys}</dt>, <dd key={effect}>{effect}</dd>])}</dl>
      <p class="faint">The address holds the view, so it can be bookmarked.</p>
      <button onClick={() => (showsHelp.value = false)}>Close</button>
    </dialog>
  );
}
