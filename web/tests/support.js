// Starts `ranksight view` and Debian's Chromium, for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const root = resolve(import.meta.dirname, "../..");
export const scratch = mkdtempSync(join(tmpdir(), "viewer-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const program = join(process.env.RANKSIGHT_BUILD ?? join(root, "build"), "bin/ranksight");
const cache = ["--cache", join(scratch, "cache")];

export const ask = (...words) => JSON.parse(execFileSync(program, [...words, ...cache, "--format=json", "--quiet"]));

export async function serve(...words) {
  const server = spawn(program, ["view", ...words, ...cache, "--no-browser", "--quiet"], { stdio: ["ignore", "pipe", "inherit"] });
  for await (const url of createInterface(server.stdout)) return { url, server };
  throw new Error("ranksight view ended without a URL.");
}

export const launch = (...flags) =>
  chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", ...flags] });

// What the picture on the timeline was asked for, once it is up to date.
export async function drawn(page) {
  const canvas = await page.waitForSelector("#timeline[data-drawn]:not([data-drawn=''])");
  return JSON.parse(await canvas.getAttribute("data-drawn"));
}

// The place on the page that lies at these shares of the lanes' width and height.
export async function placeOn(page, across, down) {
  const box = await page.locator("#timeline").boundingBox();
  return [box.x + 128 + across * (box.width - 136), box.y + 26 + down * (box.height - 26)];
}
