// node tests/bench/alert.js [ROUNDS]: how long an overlay that has just opened takes to draw each alert for the first time.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, openPage } from "../e2e/support/browser.js";
import { startServer } from "../e2e/support/server.js";
import { putScene, untilState } from "../e2e/support/viewer.js";

const ROUNDS = Number(process.argv[2] ?? 3);
const PRESETS = ["confetti", "explosion", "neon"];
/** How long the overlay has been open when the first alert comes. */
const OPEN_SECONDS = 12;

/** Runs in the page: the milliseconds from the request to the first finished frame with a particle, and the programs compiled. */
async function timeAlert(preset) {
  const { renderer } = moteViewport.renderer;
  const gl = renderer.getContext();
  const programs = new Set(renderer.info.programs);
  const began = performance.now();
  await mote.play(preset);
  while (!moteViewport.drawnPicture?.spriteCount) await new Promise(requestAnimationFrame);
  renderer.setRenderTarget(null);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  const milliseconds = performance.now() - began;
  const compiled = renderer.info.programs.filter((program) => !programs.has(program)).length;
  await mote.request("POST", "clear");
  while (moteViewport.drawnPicture.spriteCount) await new Promise(requestAnimationFrame);
  return { milliseconds, compiled };
}

const server = await startServer();
await putScene(server, "alerts", JSON.parse(readFileSync("examples/stream/alerts.json", "utf8")));
const runs = Object.fromEntries(PRESETS.map((preset) => [preset, { first: [], again: [] }]));
for (let round = 0; round < ROUNDS; round++) {
  // A browser of its own has compiled nothing.
  const browser = await launchBrowser();
  const page = await openPage(browser, `${server.url}/s/alerts?overlay`, { width: 160, height: 90 });
  await untilState(page, "live");
  await sleep(OPEN_SECONDS * 1000);
  for (const time of ["first", "again"])
    for (const preset of PRESETS) runs[preset][time].push(await page.evaluate(timeAlert, preset));
  await browser.close();
}
await server.stop();

const median = (list, key) => Math.round(list.map((run) => run[key]).sort((a, b) => a - b)[list.length >> 1]);
console.log("| Alert | First time, ms | Programs that it compiled | Second time, ms |\n|---|---|---|---|");
for (const [preset, { first, again }] of Object.entries(runs))
  console.log(
    `| ${preset} | ${median(first, "milliseconds")} | ${median(first, "compiled")} | ${median(again, "milliseconds")} |`,
  );
