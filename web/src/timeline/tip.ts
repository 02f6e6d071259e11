// What the pointer rests on. Once the view moves, something else lies there.
import { effect, signal } from "@preact/signals";
import { connection } from "../data/api";
import { hovered, laneList, lanes } from "../data/loads";
import { times, view } from "../data/view";

// Without a text it shows the call that is hovered.
export const tip = signal<{ x: number; y: number; text?: string } | null>(null);

export function dropTip(): void {
  tip.value = hovered.value = null;
}

effect(() => {
  void [times.value, lanes.value, laneList.value, view.expanded.value, view.depth.value, connection.value];
  dropTip();
});
