import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { addressOf, open, pixelsOf, rowsOf, shows, type, whenDrawn } from "./pages.js";
import { allreduce, fabricTest, hostile, madeUp } from "./runs.js";
import { ask, drawn, placeOn } from "./support.js";

test("the wheel zooms about the pointer, and undo and the address bring a view back", async (context) => {
  const { page } = await open(context, madeUp());
  const whole = await drawn(page);
  assert.deepEqual([whole.from, whole.until, whole.count], [0, 1e10, 40]);
  await page.mouse.move(...(await placeOn(page, 0.25, 0.5)));
  await page.mouse.wheel(0, -300);
  const zoomed = await whenDrawn(page, ({ until }) => until < 0.7e10);
  assert.ok(Math.abs(zoomed.from + (zoomed.until - zoomed.from) / 4 - 2.5e9) < 2e7);
  await page.waitForURL(/until=/);
  await page.keyboard.press("z");
  await whenDrawn(page, ({ until }) => until === 1e10);
  await page.keyboard.press("y");
  await page.keyboard.press("Shift+W");
  const narrowed = await whenDrawn(page, ({ count }) => count < 40);
  await page.waitForURL(/count=/);
  await page.reload();
  assert.deepEqual(await drawn(page), narrowed);
});

test("search marks a call of 250 ns in ten seconds, and goes to it", async (context) => {
  const { page } = await open(context, madeUp());
  await drawn(page);
  await type(page, "#search", "plant");
  await whenDrawn(page, ({ part }) => part === "plant");
  const { width } = await page.locator("#timeline").boundingBox();
  const marked = (await pixelsOf(page, "timeline", "mark")).map(([x]) => (x - 128) / (width - 136));
  assert.ok(marked.length > 10 && marked.every((across) => Math.abs(across - 0.7654) < 0.01));
  await page.keyboard.press("n");
  const near = await whenDrawn(page, ({ from }) => from > 0);
  assert.ok(near.from < 7_654_321_000 && near.until > 7_654_321_250 && near.until - near.from < 1e4);
  await shows(page, "#pinned", /Rank 23.*planted 250 ns.*note<\/script>/);
});

test("the statistics of a selection are those of `ranksight profile`", async (context) => {
  const { page } = await open(context, allreduce);
  await drawn(page);
  await page.keyboard.down("Shift");
  await page.mouse.move(...(await placeOn(page, 0.2, 0.2)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOn(page, 0.6, 0.6)), { steps: 3 });
  await page.mouse.up();
  await page.waitForURL(/selectedUntil/);
  const { selectedFrom, selectedUntil, selectedRanks } = addressOf(page);
  const { rows } = ask("profile", allreduce, `--from=${selectedFrom}ns`, `--until=${selectedUntil}ns`, `--ranks=${selectedRanks}`);
  const shown = await rowsOf(page);
  assert.ok(rows.length > 1 && selectedRanks !== "0-5");
  const flags = (await page.textContent(".chip")).match(/--\w+ [\d.,s-]+/g).flatMap((flag) => flag.split(" "));
  assert.deepEqual(ask("profile", allreduce, ...flags).rows, rows);
  assert.deepEqual(shown, rows.map(({ name, calls, inclusive_ns, exclusive_ns, exclusive }) =>
    [name, calls, inclusive_ns, exclusive_ns, exclusive_ns, exclusive.min_ns, exclusive.mean_ns, exclusive.max_ns].map(String)));
});

test("it opens on the verdict, whose finding shows the critical path", async (context) => {
  const { page } = await open(context, allreduce);
  const answer = page.waitForResponse(/overlay.*path=1/);
  await page.click(".finding b:has-text('Rank 4 holds the job back')");
  const { path } = await (await answer).json();
  const { from: begin, until } = await whenDrawn(page, () => true);
  const onCulprit = path.filter(({ from }) => from === 4).reduce((sum, piece) => sum + piece.end_ns - piece.begin_ns, 0);
  assert.ok(onCulprit > 0.8 * (until - begin));
  const download = page.waitForEvent("download");
  await page.click("text=Save PNG");
  assert.equal(readFileSync(await (await download).path()).toString("latin1", 1, 4), "PNG");
});

test("a hostile name stays text", async (context) => {
  const { page } = await open(context, madeUp());
  await drawn(page);
  await page.mouse.dblclick(...(await placeOn(page, 0.3, 0.3)));
  await page.waitForSelector("#nesting");
  await page.click("text=Flame graph");
  await page.waitForSelector(".flame button");
  await page.keyboard.press("Escape");
  for (const part of [".legend", ".flame"]) assert.ok((await page.textContent(part)).includes(hostile));
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.title(), /ranksight/);
});

test("a fabric test opens on its heat map", async (context) => {
  const { page } = await open(context, fabricTest());
  await page.locator(".live .cells").first().hover({ position: { x: 400, y: 10 } });
  assert.equal(await page.locator("output").first().textContent(), "From a to b: 15,000.500 MiB/s");
});
