// Opens the viewer on a run, and reads what it shows.
import assert from "node:assert/strict";
import { after } from "node:test";
import { drawn, launch, serve } from "./support.js";

export const browser = await launch();
after(() => browser.close());

// Keeps what each canvas has last written, as [text, x, y, width].
function noteTexts() {
  const { fillText, scale } = CanvasRenderingContext2D.prototype;
  Object.assign(CanvasRenderingContext2D.prototype, {
    scale(...factors) {
      this.canvas.texts = [];
      scale.apply(this, factors);
    },
    fillText(text, x, y, ...rest) {
      this.canvas.texts?.push([text, x, y, this.measureText(text).width]);
      fillText.call(this, text, x, y, ...rest);
    },
  });
}

export async function open(context, ...words) {
  const { url, server } = await serve(...words);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  context.after(async () => {
    await page.close();
    server.kill("SIGKILL");
    assert.deepEqual(errors, []);
  });
  await page.addInitScript(noteTexts);
  await page.goto(url);
  await page.waitForSelector(".finding:not(.faint)");
  return { page, server, url };
}

// Tries a check again until it holds, and gives its result.
export async function soon(check) {
  for (const end = Date.now() + 30_000; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
  }
}

export const whenDrawn = (page, isWanted) => soon(async () => {
  const asked = await drawn(page);
  assert.ok(isWanted(asked), `the timeline stayed at ${JSON.stringify(asked)}`);
  return asked;
});

export const shows = (page, selector, pattern) => soon(async () => assert.match(await page.textContent(selector), pattern));
export const addressOf = (page) => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
export const textsOn = (page, id) => page.$eval(`#${id}`, (canvas) => canvas.texts);
export const writes = (page, id, text) => soon(async () => assert.ok((await textsOn(page, id)).some(([one]) => one.includes(text)), text));

// The exact values of the rows of the tab's first table.
export async function rowsOf(page) {
  await page.waitForSelector("#tab:not(.loading) tbody");
  return page.$eval("#tab tbody", (body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.title)));
}

// Where a canvas has pixels of a colour of the theme, as [x, y].
export const pixelsOf = (page, id, name) => page.$eval(`#${id}`, (canvas, variable) => {
  const colour = getComputedStyle(document.documentElement).getPropertyValue(`--${variable}`).trim();
  const wanted = parseInt(`ff${colour.slice(5)}${colour.slice(3, 5)}${colour.slice(1, 3)}`, 16);
  const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  return [...pixels.keys()].filter((at) => pixels[at] === wanted).map((at) => [at % canvas.width, Math.floor(at / canvas.width)]);
}, name);

export const hasColour = (page, id, name) => soon(async () => assert.ok((await pixelsOf(page, id, name)).length > 30, name));

// The place on the page of a time on a row of the timeline.
export async function placeOf(page, time, row) {
  const { from, until, count } = await drawn(page);
  const box = await page.locator("#timeline").boundingBox();
  return [box.x + 128 + ((time - from) / (until - from)) * (box.width - 136), box.y + 26 + (row + 0.5) * Math.min(56, (box.height - 26) / count)];
}

export async function type(page, field, text) {
  await page.fill(field, text);
  await page.keyboard.press("Enter");
}
