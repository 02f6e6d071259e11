// The server sets every colour as a variable of the root element. A function keeps its colour at any zoom.
import { computed, signal } from "@preact/signals";
import { isGap } from "./data/answers";
import { wholeProfile } from "./data/loads";

const variable = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const families = new Map<string, string[]>();

// Several categories may have the same colours.
function familyOf(category: string): string[] {
  if (!families.has(category)) families.set(category, variable(`colours-${category}`).split(" "));
  return families.get(category)!;
}

// The functions with the most time get different colours.
const given = computed(() => {
  const colours = new Map<string, string>();
  const used = new Map<string, number>();
  for (const { name, category } of wholeProfile.value?.answer.rows.filter((row) => !isGap(row)) ?? []) {
    const family = familyOf(category);
    const turn = used.get(family[0]) ?? 0;
    colours.set(name, family[turn % family.length]);
    used.set(family[0], turn + 1);
  }
  return colours;
});

export const colourOfCause = (cause: string) => theme.value && variable(cause);

export function colourOf({ name, category }: { name: string; category: string }): string {
  if (isGap({ name })) return theme.value.gap;
  const known = given.value.get(name);
  if (known) return known;
  let hash = 0;
  for (let at = 0; at < Math.min(name.length, 200); at++) hash = (hash * 31 + name.charCodeAt(at)) >>> 0;
  return familyOf(category)[hash % familyOf(category).length];
}

export const channels = (colour: string) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

export function inkOn(colour: string): string {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? theme.value.onLight : theme.value.onDark;
}

// The colours that canvases draw with, once the root element has the theme.
function applyTheme(name: string) {
  document.documentElement.dataset.theme = name;
  return {
    isDark: name === "dark",
    paper: variable("paper"),
    idle: variable("idle"),
    blank: variable("blank"),
    ink: variable("ink"),
    faint: variable("faint"),
    mark: variable("mark"),
    rest: variable("rest"),
    gap: variable("gap"),
    poor: variable("poor"),
    counter: variable("counter"),
    path: variable("path"),
    onLight: variable("on-light"),
    onDark: variable("on-dark"),
  };
}

const preferred = localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
export const theme = signal(applyTheme(preferred));
export const isDark = computed(() => theme.value.isDark);

export function switchTheme(): void {
  const name = isDark.value ? "light" : "dark";
  theme.value = applyTheme(name);
  localStorage.setItem("theme", name);
}
