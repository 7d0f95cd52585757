// Contestants that run in Chromium, each in a page of its own. page.js is their other side.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { createScene } from "../../e2e/support/api.js";
import { launchBrowser, openPage } from "../../e2e/support/browser.js";
import { startServer } from "../../e2e/support/server.js";
import { ROUNDS } from "../race.js";

const PAGE = new URL("page.js", import.meta.url).pathname;
const WASM = readFileSync("build/wasm/replica.wasm").toString("base64");
// Longer than a fresh start stays on offer, and than the fountain takes to fill.
const [BETWEEN_JOINS_MS, FILL_MS] = [1200, 3000];

/** `use` gets {server, open}. The server gives the pages their origin. */
export async function withChromium(use) {
  const [{ text: script }] = buildSync({ entryPoints: [PAGE], bundle: true, write: false }).outputFiles;
  const [server, browser] = [await startServer({ args: ["--quiet"] }), await launchBrowser()];
  async function open() {
    const page = await openPage(browser, `${server.url}/metrics`, { bypassCSP: true });
    await page.addScriptTag({ content: `const WASM_URL = "data:application/wasm;base64,${WASM}";${script}` });
    return page;
  }
  try {
    return await use({ server, open });
  } finally {
    await browser.close();
    await server.stop();
  }
}

export const inChromium = ({ open }, name, argument, live) => ({
  live,
  async start() {
    const page = await open();
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    const threadSeconds = async () =>
      (await tools.send("Performance.getMetrics")).metrics.find((metric) => metric.name === "ThreadTime").value;
    await page.evaluate((args) => window.warmUp(...args), [name, argument]);
    async function round() {
      const began = await threadSeconds();
      const { particles, ticks } = await page.evaluate(() => window.round());
      return { ns: (((await threadSeconds()) - began) * 1e9) / particles, live: particles / ticks };
    }
    return { round, stop: () => page.close() };
  },
});

/** Each new page's wall times, in milliseconds: for its first join, and for another with the engine warm. */
export async function joinLate({ server, open }, scene) {
  await createScene(server, "late", scene);
  const times = [];
  for (let i = 0; i < ROUNDS; i++) {
    const page = await open();
    await sleep(i ? BETWEEN_JOINS_MS : FILL_MS);
    const first = await page.evaluate(() => window.joinLate("late"));
    await sleep(BETWEEN_JOINS_MS);
    times.push([first, await page.evaluate(() => window.joinLate("late"))]);
    await page.close();
  }
  return times;
}
