import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ask, drawn, launch, placeOn, root, scratch, serve } from "./support.js";

const allreduce = join(root, "examples/eztrace_allreduce");
const hostile = '</script><img src=x onerror="document.title=1">';
const browser = await launch();
after(() => browser.close());

// Ten seconds of 40 ranks, with one call of 250 ns on rank 23.
function writeMadeUpRun() {
  const events = [];
  for (let pid = 0; pid < 40; pid++) {
    for (let step = 0; step < 500; step++) events.push({ ph: "X", name: step % 2 ? "work" : hostile, pid, tid: 1, ts: 2e4 * step, dur: 2e4 });
  }
  events.push({ ph: "X", name: "planted", pid: 23, tid: 1, ts: 7_654_321, dur: 0.25, args: { note: hostile } });
  writeFileSync(join(scratch, "made_up.json"), JSON.stringify(events));
  return join(scratch, "made_up.json");
}
const madeUp = writeMadeUpRun();

async function open(context, input) {
  const { url, server } = await serve(input);
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  context.after(async () => {
    await page.close();
    server.kill();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return { page, server, url };
}

async function whenDrawn(page, isWanted) {
  for (let tries = 0; tries < 600; tries++) {
    const asked = await drawn(page);
    if (isWanted(asked)) return asked;
    await page.waitForTimeout(50);
  }
  return assert.fail(`the timeline stayed at ${JSON.stringify(await drawn(page))}`);
}

test("the wheel zooms about the pointer, and undo and the address bring a view back", async (context) => {
  const { page } = await open(context, madeUp);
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
  const { page } = await open(context, madeUp);
  await drawn(page);
  await page.fill("#search", "plant");
  await page.keyboard.press("Enter");
  await whenDrawn(page, ({ mark }) => mark === "planted");
  const marked = await page.evaluate(() => {
    const canvas = document.querySelector("#timeline");
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    return [...pixels.keys()].filter((at) => pixels[at] === 0xffff00ff).map((at) => ((at % canvas.width) - 76) / (canvas.width - 84));
  });
  assert.ok(marked.length > 10 && marked.every((across) => Math.abs(across - 0.7654) < 0.01));
  await page.keyboard.press("Enter");
  const near = await whenDrawn(page, ({ from }) => from > 0);
  assert.ok(near.from < 7_654_321_000 && near.until > 7_654_321_250 && near.until - near.from < 1e4);
  assert.match(await page.textContent("#pinned"), /Rank 23.*planted250 ns/);
});

test("the statistics of a selection are those of `ranksight profile`", async (context) => {
  const { page } = await open(context, allreduce);
  await page.waitForSelector("button.finding");
  await drawn(page);
  await page.keyboard.down("Shift");
  await page.mouse.move(...(await placeOn(page, 0.2, 0.2)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOn(page, 0.6, 0.6)), { steps: 3 });
  await page.mouse.up();
  await page.waitForURL(/selectedUntil/);
  await page.waitForSelector("#tab:not(.loading)");
  const view = new URLSearchParams(new URL(page.url()).hash.slice(1));
  const { rows } = ask("profile", allreduce, `--from=${view.get("selectedFrom")}ns`, `--until=${view.get("selectedUntil")}ns`,
    `--ranks=${view.get("selectedRanks")}`);
  const shown = await page.$$eval("#tab tbody tr", (lines) => lines.map((line) => [...line.cells].map((cell) => cell.title)));
  assert.ok(rows.length > 1 && view.get("selectedRanks") !== "0-5");
  assert.deepEqual(shown, rows.map(({ name, calls, inclusive_ns, exclusive_ns, exclusive }) =>
    [name, calls, inclusive_ns, exclusive_ns, exclusive_ns, exclusive.min_ns, exclusive.mean_ns, exclusive.max_ns].map(String)));
});

test("it opens on the verdict, whose finding shows the critical path", async (context) => {
  const { page } = await open(context, allreduce);
  const answer = page.waitForResponse(/overlay.*path=1/);
  await page.click("button.finding:has-text('Rank 4 holds the job back')");
  const { path } = await (await answer).json();
  const onCulprit = path.filter(({ from }) => from === 4).reduce((sum, piece) => sum + piece.end_ns - piece.begin_ns, 0);
  assert.ok(onCulprit > 0.8 * ask("info", allreduce).span_ns);
  const download = page.waitForEvent("download");
  await page.click("text=Save PNG");
  assert.equal(readFileSync(await (await download).path()).toString("latin1", 1, 4), "PNG");
});

test("a hostile name stays text", async (context) => {
  const { page } = await open(context, madeUp);
  await page.waitForSelector(".finding:not(.faint)");
  await drawn(page);
  await page.mouse.dblclick(...(await placeOn(page, 0.3, 0.3)));
  await page.waitForSelector("#nesting");
  await page.click("text=Flame graph");
  await page.waitForSelector(".flame button");
  for (const part of [".legend", ".flame"]) assert.ok((await page.textContent(part)).includes(hostile));
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await page.title(), /ranksight/);
});

test("without the token there is no page, and a lost connection is told", async (context) => {
  const { page, server, url } = await open(context, allreduce);
  await drawn(page);
  assert.equal((await page.request.get(url.split("?")[0])).status(), 403);
  server.kill();
  assert.match(await page.textContent("[role=alert]"), /connection to ranksight is lost/);
});

test("a fabric test opens on its heat map", async (context) => {
  const rows = (word) => ["a:0", "b:1"].map((label, row) => `${label} ${word}\t${row ? "7.250\t0.000" : "0.000\t5.500"}\t\n`).join("");
  writeFileSync(join(scratch, "fabric.out"), `Send\ta:0\tb:1\t\n${rows("to")}\nRecv\ta:0\tb:1\t\n${rows("from")}`);
  const { page } = await open(context, join(scratch, "fabric.out"));
  await page.locator(".live .cells").first().hover({ position: { x: 400, y: 10 } });
  assert.equal(await page.locator("output").first().textContent(), "From a to b: 5.500 MiB/s");
});
