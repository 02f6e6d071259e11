// All that the viewer and the written page show can be read.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { browser, open, rowsOf, shows, soon, textsOn, writes } from "./pages.js";
import { allreduce, fabricTest, gpuRun, inLockstep, recorded, sampled } from "./runs.js";
import { ask, drawn, scratch } from "./support.js";

const clipped = (page, selector) =>
  page.$$eval(selector, (all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.textContent));

test("long names keep the part that differs, and lanes have real names", async (context) => {
  const { page } = await open(context, gpuRun());
  await rowsOf(page);
  for (const table of ["#tab", ".legend"]) {
    await shows(page, table, /^(?=.*MulFunctor)(?=.*DivFunctor)(?=.*AddFunctor)/);
    assert.deepEqual(await clipped(page, `${table} td`), []);
  }
  await writes(page, "timeline", "0 GPU 0 stream 9");
});

test("no label of the axis is cut", async (context) => {
  const { page } = await open(context, allreduce);
  const { width } = await page.locator("#timeline").boundingBox();
  for (const key of "wdwdwdwd") {
    await page.keyboard.press(key);
    await drawn(page);
    const labels = (await textsOn(page, "timeline")).filter(([, , y]) => y < 20);
    assert.ok(labels.length >= 2 && labels.every(([, x, , own]) => x + own <= width));
  }
});

test("a sampled trace says why it has no traffic", async (context) => {
  const { page } = await open(context, sampled());
  for (const tab of ["Matrix", "Call sites"]) {
    await page.click(`nav >> text=${tab}`);
    await shows(page, "#tab", /only samples of call stacks/);
  }
});

async function written(context, input, options) {
  const path = join(scratch, "page.html");
  ask("report", input, "--html", path);
  const page = await browser.newPage(options);
  context.after(() => page.close());
  await page.goto(`file://${path}`);
  return page;
}

test("on a phone the page fits, shows its hidden columns, and has its source and call tree", async (context) => {
  const page = await written(context, recorded("sited.c", 2), { viewport: { width: 375, height: 700 }, colorScheme: "dark" });
  assert.deepEqual(await clipped(page, "html, .listing"), []);
  assert.equal(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor), "rgb(20, 24, 29)");
  await shows(page, ".finding .listing", /MPI_\w+\(/);
  await shows(page, ".tree", /main.*MPI_Recv/s);
  const columns = () => page.locator("#functions th:visible").count();
  const few = await columns();
  await page.click("#functions >> text=All columns");
  assert.ok((await columns()) > few);
});

test("a finding that holds all through the run has a picture too", async (context) => {
  const page = await written(context, inLockstep("even", 6, 80, (rank) => 100 + 40 * rank), {});
  assert.equal(await page.locator(".finding img").count(), 1);
});

test("on a phone a fabric test has its whole summary", async (context) => {
  const page = await written(context, fabricTest(), { viewport: { width: 375, height: 700 } });
  const { x, width } = await page.locator("th:has-text('Harmonic')").first().boundingBox();
  assert.ok(x + width <= 375);
});

test("after Back, the heat map's box agrees with its layout", async (context) => {
  const page = await written(context, fabricTest(), {});
  const box = page.locator(".live input").first();
  await box.check();
  await page.goto("about:blank");
  await page.goBack();
  await soon(async () => assert.equal((await page.textContent(".live .bottom-axis")).includes("+1"), await box.isChecked()));
});
