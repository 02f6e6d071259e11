// Usage: node gestures.js INPUT
// Zooms into a run and pans, in a 1920 x 1080 window. Prints the median time from a key to its picture, the page's
// memory and the largest frame.
import { drawn, launch, serve } from "../tests/support.js";

const { url, server } = await serve(process.argv[2]);
const browser = await launch("--enable-precise-memory-info", "--js-flags=--expose-gc");
try {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(300_000);
  await page.goto(url);
  await page.waitForSelector(".finding:not(.faint)");
  await drawn(page);
  await page.waitForTimeout(2000);
  console.log(await page.evaluate(async () => {
    const canvas = document.querySelector("#timeline");
    const latencies = [];
    for (const key of "wwdawwdawwdawwdawwdawwdawwdawwdassssssssssssssss") {
      const start = performance.now();
      const picture = new Promise((resolve) => {
        const observer = new MutationObserver(() => canvas.dataset.drawn && (observer.disconnect(), resolve()));
        observer.observe(canvas, { attributes: true });
      });
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      await picture;
      latencies.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
    // The frames' buffers are freed only after a collection has ended.
    gc();
    await new Promise((done) => setTimeout(done, 500));
    gc();
    const frames = performance.getEntriesByType("resource").filter(({ name }) => name.includes("api/frame"));
    return JSON.stringify({
      median_ms: latencies.toSorted((one, other) => one - other)[latencies.length / 2],
      memory: performance.memory.usedJSHeapSize,
      frame_bytes: Math.max(...frames.map((frame) => frame.encodedBodySize)),
    });
  }));
} finally {
  await browser.close();
  server.kill();
}
