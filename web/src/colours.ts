// Work has cool colours and communication warm ones, which few kinds of colour blindness confuse. Neighbours differ in
// lightness too. A function keeps its colour at any zoom.
import { computed, effect, signal } from "@preact/signals";
import { wholeProfile } from "./data/loads";

const work = ["#3d7fc4", "#9ccbf2", "#1c9a82", "#27408b", "#86dcc4", "#7b7fe0", "#0f6470", "#c3c5f7", "#4fb6d8", "#5b7f95"];
const cooperation = ["#f0a12e", "#c8501e", "#f7dc7e", "#8c3b14", "#fb8f6b", "#b39200", "#fcc9a3"];
const other = ["#b06ab3", "#efb8dc", "#6d3577"];

function paletteOf(category: string): string[] {
  if (category === "compute") return work;
  return category === "communication" || category === "synchronisation" ? cooperation : other;
}

// The functions with the most time get different colours.
const given = computed(() => {
  const colours = new Map<string, string>();
  const used = new Map<string[], number>();
  for (const { name, category } of wholeProfile.value?.answer.rows ?? []) {
    const palette = paletteOf(category);
    const turn = used.get(palette) ?? 0;
    colours.set(name, palette[turn % palette.length]);
    used.set(palette, turn + 1);
  }
  return colours;
});

export function colourOf({ name, category }: { name: string; category: string }): string {
  const known = given.value.get(name);
  if (known) return known;
  let hash = 0;
  for (let at = 0; at < Math.min(name.length, 200); at++) hash = (hash * 31 + name.charCodeAt(at)) >>> 0;
  return paletteOf(category)[hash % paletteOf(category).length];
}

export const channels = (colour: string) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

export function inkOn(colour: string): string {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#10151b" : "#ffffff";
}

const preferred = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
export const isDark = signal(preferred === "dark");

export function switchTheme(): void {
  isDark.value = !isDark.value;
  localStorage.setItem("theme", isDark.value ? "dark" : "light");
}

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});

export const theme = computed(() =>
  isDark.value
    ? { paper: "#14181d", idle: "#222932", ink: "#e4e9ee", faint: "#9aa7b4", line: "#3a4450", mark: "#ff4fd8" }
    : { paper: "#ffffff", idle: "#eef1f4", ink: "#1b222b", faint: "#5a6673", line: "#d5dbe2", mark: "#e600ac" });
