// Whatever names a place leads there.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addressOf, hasColour, open, pixelsOf, placeOf, rowsOf, shows, soon, type, whenDrawn, writes } from "./pages.js";
import { allToAll, allreduce, call, gpuRun, inLockstep, range, recorded, saved } from "./runs.js";
import { ask, drawn, serve } from "./support.js";

const picks = (page, lane, at) => soon(() => assert.deepEqual([addressOf(page).lane, addressOf(page).at], [String(lane), String(at)]));

// `leaf` takes 5 us below `a` on rank 0, 20 us below `b` on rank 1, and 80 us on rank 2.
const tree = () => saved("tree", [
  call(0, "a", 0, 900), call(0, "leaf", 100, 5), call(1, "b", 0, 900), call(1, "leaf", 300, 20), call(2, "leaf", 500, 80),
]);

test("a row, a rank, a histogram bar and a flame box lead to their calls, and Back returns", async (context) => {
  const { page } = await open(context, tree());
  const before = await rowsOf(page);
  await page.click("#tab td >> text=leaf");
  await picks(page, 2, 500_000);
  await whenDrawn(page, ({ from, until }) => from > 0 && from < 500_000 && until > 580_000);
  assert.deepEqual(await rowsOf(page), before);
  await page.click("#tab tr:has-text('leaf') >> text=@0");
  await picks(page, 0, 100_000);
  await page.locator(".bins button:enabled").nth(1).click();
  await picks(page, 1, 300_000);
  await page.click("text=Flame graph");
  await page.click(".flame button[title*='5.00 µs']");
  await picks(page, 0, 100_000);
  for (let step = 0; step < 5; step++) await page.goBack();
  await whenDrawn(page, ({ from, until }) => from === 0 && until === 900_000);
  await page.keyboard.press("z");
  await shows(page, ".filters", /The whole run/);
});

test("a cell of the matrix, a pair and a call site lead to a transfer", async (context) => {
  const { page } = await open(context, allToAll(25));
  await page.click("nav >> text=Matrix");
  const [[from]] = await rowsOf(page);
  await page.click("#tab tbody td");
  await soon(() => assert.equal(addressOf(page).lane, from));
  const { height } = await page.locator("#matrix").boundingBox();
  const cell = (height - 16) / 25;
  await page.click("#matrix", { position: { x: 62 + 3.5 * cell, y: 16 + 9.5 * cell } });
  await picks(page, 9, 130_000);
  await page.click("text=Call sites");
  await page.click("#tab td >> text=a.c:5");
  await picks(page, 0, 100_000);
});

test("a kernel leads to its launch and back, and a nested call has its own card", async (context) => {
  const { page } = await open(context, gpuRun());
  await page.mouse.click(...(await placeOf(page, 310_000, 1)));
  await page.click("text=Launched by rank 0: cudaLaunchKernel");
  await picks(page, 0, 230_000);
  await hasColour(page, "timeline", "path");
  await page.click("text=Nested calls");
  await page.click("#pinned >> text=/Launches on rank 0 GPU 0 stream 9/");
  await picks(page, 1, 280_000);
  const [x] = await placeOf(page, 250_000, 0);
  await page.mouse.click(x, (await page.locator("#nesting").boundingBox()).y + 8);
  await shows(page, "#pinned .facts", /^Begins0.0002sEnds0.0003sInput Dims\[\[1,64\]\]$/);
  await page.reload();
  await shows(page, "#pinned .own", /aten::linear 100 µs/);
});

test("a finding leads to its source line, a wait to its cause, and a send to its receive", async (context) => {
  // Without a timer there are no samples, of which one might by chance add its time to a line.
  const { page } = await open(context, recorded("sited.c", 2, [], ["prlimit", "--sigpending=0"]));
  const toLine = page.locator(".finding .actions button:has-text('sited.c:')").first();
  await toLine.click();
  await shows(page, ".source [aria-current=true]", new RegExp(`${(await toLine.textContent()).split(":")[1]} .*MPI_`));
  await page.click("nav >> text=Profile");
  await page.click("#tab td >> text=MPI_Recv");
  await page.click("#pinned >> text=/sited.c:15/");
  await shows(page, ".source [aria-current=true]", /^\d+ ms15.*long receive/);
  await page.click("#pinned >> text=/^Waits \\d+ ms for rank 1: MPI_Send/");
  await shows(page, "#pinned", /^Rank 1.*MPI_Send/);
  await shows(page, ".source [aria-current=true]", /late send/);
  await page.keyboard.press("g");
  await shows(page, "#pinned", /^Rank 0.*MPI_Recv/);
});

test("a hung job shows its last calls, and who waits for whom", async (context) => {
  const { page } = await open(context, recorded("stuck.c", 3, ["head_to_head"], ["timeout", "-s", "KILL", "4"]));
  await shows(page, ".finding li", /^Rank 0 waits in MPI_\w+ at stuck.c:\d+, for rank \d/);
  await page.keyboard.press("1");
  await shows(page, ".caption", /each arrow goes to the rank that is waited for/);
  await soon(async () => {
    const columns = new Set((await pixelsOf(page, "timeline", "path")).map(([x]) => x));
    assert.equal([...columns].filter((x) => !columns.has(x - 1)).length, 3);
  });
  await page.click(".finding .link >> text=2");
  await shows(page, "#pinned", /^Rank 2/);
});

test("all findings have their evidence, which no depth or unticked function hides", async (context) => {
  const { page } = await open(context, allreduce);
  const { findings } = ask("report", allreduce);
  await shows(page, ".verdict", new RegExp(`${findings.length} finding`));
  const text = await page.textContent(".verdict");
  for (const line of findings.flatMap(({ evidence }) => evidence)) assert.ok(text.includes(line.replaceAll("`", "")), line);
  await page.locator(".finding li").first().click({ clickCount: 3, position: { x: 5, y: 5 } });
  assert.notEqual(await page.evaluate(() => String(getSelection())), "");
  await page.keyboard.press("]");
  await page.click(".legend input");
  await page.click(".ledger button >> text=uneven work");
  await whenDrawn(page, ({ depth }) => depth === 0);
  assert.deepEqual([addressOf(page).hidden, addressOf(page).finding], [undefined, "0"]);
  await hasColour(page, "timeline", "path");
});

test("the strip shows a bad phase, and a click goes there", async (context) => {
  const { page } = await open(context, inLockstep("phase", 4, 200, (rank, step) => (rank === 2 && step >= 150 ? 300 : 100)));
  await hasColour(page, "strip", "imbalance");
  const across = (await pixelsOf(page, "strip", "imbalance")).map(([x]) => x);
  const [half] = await placeOf(page, 15_000_000, 0);
  assert.ok(Math.min(...across) >= half - (await page.locator("#strip").boundingBox()).x - 4);
  await page.click("#strip", { position: { x: Math.max(...across) - 100, y: 10 } });
  await whenDrawn(page, ({ from }) => from > 15_000_000);
});

test("ranks are sorted by lost time, and grouped by host or likeness", async (context) => {
  const { page } = await open(context, inLockstep("groups", 9, 40, (rank) => (rank === 7 ? 20 : rank % 2 ? 100 : 200)));
  const order = (name) => page.selectOption("[aria-label='Order of ranks']", name);
  await page.click("nav >> text=Ranks");
  await order("lost");
  await whenDrawn(page, (asked) => asked.order === "lost");
  await page.mouse.click(...(await placeOf(page, 4_000_000, 0)));
  await shows(page, "#pinned", /^Rank 7/);
  await soon(async () => assert.equal((await rowsOf(page))[0][0], "Rank 7"));
  await order("likeness");
  await soon(async () => assert.deepEqual((await rowsOf(page)).map((row) => row[1]), ["7", "1,3,5", "0,2,4,6,8"]));
  await order("host");
  await writes(page, "timeline", "node1 4");
  await page.click("#tab td >> text=node1");
  await whenDrawn(page, ({ ranks, count }) => ranks === "1,4,7" && count === 3);
});

test("keys pick a call and a row, and step through a recursion", async (context) => {
  const { page } = await open(context, saved("keys", range(2).flatMap((rank) =>
    [call(rank, "f", 0, 600), call(rank, "f", 0, 100), call(rank, "g", 400, 150), call(rank, "h", 800, 200)])));
  await drawn(page);
  for (const [key, card] of [["l", /^Rank 0.*g 150/], ["j", /^Rank 1.*g 150/], ["u", /^Rank 1.*f 600/], ["i", /g 150/], ["k", /^Rank 0/]]) {
    await page.keyboard.press(key);
    await shows(page, "#pinned", card);
  }
  await rowsOf(page);
  for (const key of ["t", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#pinned .own", /h 200/);
  for (const key of ["Escape", "0"]) await page.keyboard.press(key);
  await type(page, "#search", "f");
  for (const length of [600, 100]) {
    await page.keyboard.press("n");
    await shows(page, "#pinned .own", new RegExp(`f ${length}`));
  }
});

test("the page says when the server is paused, gone or started again, and a new token keeps the view", async (context) => {
  const { page, server, url } = await open(context, allreduce);
  await page.keyboard.press("w");
  const zoomed = await whenDrawn(page, ({ from }) => from > 0);
  const refused = await page.request.get(url.split("?")[0]);
  assert.ok(refused.status() === 403 && (await refused.text()).includes("<h1>The token is missing"));
  server.kill("SIGSTOP");
  await shows(page, "[role=alert]", /does not answer/);
  server.kill("SIGKILL");
  await shows(page, "[role=alert]", /connection to ranksight is lost/);
  const again = await serve(allreduce, "--port", new URL(url).port);
  context.after(() => again.server.kill());
  await shows(page, "[role=alert]", /has a new token/);
  await type(page, "#url", again.url);
  await page.waitForURL(`${again.url}#*`);
  assert.deepEqual(await drawn(page), zoomed);
});
