// Nothing that the viewer shows is false.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, hasColour, open, placeOf, rowsOf, shows, soon, type, whenDrawn, writes } from "./pages.js";
import { allToAll, allreduce, call, fixture, inLockstep, range, saved, stencil } from "./runs.js";
import { drawn, placeOn } from "./support.js";

test("shares are of all time, and the work between calls has a row and a colour", async (context) => {
  const { page } = await open(context, inLockstep("gaps", 2, 100, (rank) => 48 + 50 * rank));
  await shows(page, ".legend", /\(outside recorded calls\)7\d\.\d%.*MPI_Allreduce2\d\.\d%/);
  await hasColour(page, "timeline", "gap");
});

test("the server sorts and filters all rows, and the page says how many there are", async (context) => {
  const many = range(702).map((at) => call(0, `f${at}`, 100 * at, 50));
  const { page } = await open(context, saved("many", [...many, ...range(3).map((at) => call(0, "often", 100 * at + 60, 1))]));
  await shows(page, "#about", /the first 500 of 703 functions/);
  await page.click("th >> text=Calls");
  await soon(async () => assert.deepEqual((await rowsOf(page))[0].slice(0, 2), ["often", "3"]));
  await page.fill("#find", "F70");
  await shows(page, "#about", /3 found among 703 functions/);
});

test("the matrix has every pair and every rank, with labels, and can be enlarged", async (context) => {
  const { page } = await open(context, allToAll(25));
  await page.click("nav >> text=Matrix");
  await shows(page, "#about", /the first 500 of 552 pairs/);
  await page.click("th >> text=Messages");
  await soon(async () => assert.deepEqual((await rowsOf(page))[0], ["17", "5", "3", "3"]));
  await page.click("text=Enlarge");
  await writes(page, "matrix", "24");
  assert.ok((await page.locator("#matrix").boundingBox()).height > 400);
});

const searched = () => saved("searched", range(2).flatMap((rank) => range(10).flatMap((step) =>
  [call(rank, step % 2 ? "sgemm_nn" : "big_sgemm", 100 * step, 60), call(rank, "other", 100 * step + 70, 10)])));

test("a search has all matching names, counts its hits in the chosen ranks, and loses no key", async (context) => {
  const { page } = await open(context, searched());
  await page.click("#tab td >> text=other");
  await shows(page, "#lengths", /other/);
  await page.keyboard.press("0");
  await type(page, "#search", "sgemm");
  await shows(page, "#lengths", /All with “sgemm”/);
  await shows(page, "#hits", /^20 hits$/);
  await type(page, "#ranks", "1");
  await shows(page, "#hits", /^10 hits$/);
  for (const key of "nnnnp") await page.keyboard.press(key);
  await shows(page, "#hits", /^3 of 10$/);
  await soon(() => assert.deepEqual([addressOf(page).lane, addressOf(page).at], ["1", "200000"]));
  assert.equal(await page.inputValue("#search"), "sgemm");
});

test("a histogram has whole lengths where the window cuts calls", async (context) => {
  const { page } = await open(context, searched(), "--from=30us", "--until=330us");
  await type(page, "#search", "sgemm");
  await shows(page, "#lengths", /6 here, of 60.0 µs on average/);
});

test("a tip goes when the view moves, and a card is not kept for another call", async (context) => {
  const { page, server } = await open(context, searched());
  await page.mouse.move(...(await placeOf(page, 130_000, 0)));
  await shows(page, ".tip", /sgemm_nn/);
  await page.keyboard.press("w");
  await page.waitForSelector(".tip", { state: "detached" });
  await page.mouse.click(...(await placeOf(page, 530_000, 0)));
  await shows(page, "#pinned", /sgemm_nn/);
  const elsewhere = await placeOf(page, 430_000, 1);
  server.kill("SIGKILL");
  await page.mouse.click(...elsewhere);
  await shows(page, "#pinned", /^This call has not come yet/);
  assert.equal(await page.locator(".tip").count(), 0);
});

test("a row that sums up ranks opens them", async (context) => {
  const { page } = await open(context, saved("wide", range(4096).map((rank) => call(rank, "work", 0, 100))));
  await drawn(page);
  await page.mouse.click(...(await placeOn(page, 0.5, 0.5)));
  const { first } = await whenDrawn(page, ({ count }) => count === 8);
  assert.ok(Math.abs(first - 2048) <= 24);
  await writes(page, "timeline", String(first + 7));
  assert.equal(await page.locator("#pinned").count(), 0);
});

test("every filter is shown, and the whole run stays whole after a reload", async (context) => {
  const { page } = await open(context, allreduce, "--from=60ms", "--until=70ms", "--ranks=1-2");
  await page.keyboard.press("]");
  await page.click(".legend input");
  await shows(page, ".filters", /60.0 ms to 70.0 ms.*Only ranks 1-2.*Depth 1.*1 function hidden/);
  while (await page.locator(".chip").count()) await page.click(".chip button");
  await page.reload();
  assert.deepEqual(await whenDrawn(page, ({ from }) => from === 0).then(({ count, ranks }) => [count, ranks]), [6, ""]);
});

test("no box of the flame graph is wider than the whole", async (context) => {
  const { page } = await open(context, saved("overlaps", [call(0, "main", 0, 100), call(0, "a", 1, 80), call(0, "b", 10, 85)]));
  await page.click("text=Flame graph");
  await page.waitForSelector(".flame button");
  const boxes = await page.$$eval(".flame button", (all) => all.map(({ title, style }) => [title, parseFloat(style.left) + parseFloat(style.width)]));
  assert.equal(boxes.length, 3);
  for (const [title, right] of boxes) assert.ok(parseFloat(title.split(", ")[1]) <= 100 && right <= 100.001, title);
});

test("call sites keep times and sizes apart, and have their types and the heap", async (context) => {
  const { page } = await open(context, stencil);
  await page.click("text=Call sites");
  await page.click("th >> text=Total");
  await page.waitForSelector("th[aria-sort]");
  const rows = await rowsOf(page);
  const areTimes = rows.map(([, operation]) => operation === "barrier");
  assert.equal(areTimes.filter((isTime, at) => at > 0 && isTime !== areTimes[at - 1]).length, 1);
  assert.equal(new Set(rows.map((row) => String(row.slice(0, 3)))).size, rows.length);
  await shows(page, "#tab", /Left out: [\d,]+ events of the runtime.*Heap/);
});

test("memory reports alone get no all-clear", async (context) => {
  const { page } = await open(context, `${stencil}/mem-%`);
  assert.equal(await page.locator(".healthy").count(), 0);
  await shows(page, ".verdict", /too little here to judge/);
});

test("a counter keeps its last value between two samples", async (context) => {
  const counts = [[10, 7], [900, 3]].map(([ts, bytes]) => ({ ph: "C", name: "memory", pid: 0, tid: 1, ts, args: { bytes } }));
  const { page } = await open(context, saved("counter", [call(0, "work", 0, 1000), ...counts]), "--from=400us", "--until=500us");
  await page.mouse.dblclick(...(await placeOf(page, 450_000, 0)));
  await writes(page, "nesting", "memory bytes (up to 7)");
});

test("a selection does not outlive a filter, and 3,000 is not two ranks", async (context) => {
  const { page } = await open(context, fixture("otf2/synthetic_skew_declared"));
  await page.keyboard.press("x");
  await shows(page, ".filters", /Selected/);
  await type(page, "#ranks", "3,000");
  await shows(page, "[role=alert]", /Write 3000/);
  await type(page, "#ranks", "2 - 3");
  await shows(page, ".filters", /^Only ranks 2-3×$/);
});
