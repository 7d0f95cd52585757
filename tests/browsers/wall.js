// Four tiles in Chromium, behind a proxy that holds everything for 20 to 150 ms each way, must stay within a tick.
// tests/unit/wall_test.c does the same in simulated time; this takes real time, and a machine that is not too busy.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, openPage } from "../e2e/support/browser.js";
import { startServer } from "../e2e/support/server.js";
import { putScene, spray, untilState, withoutFrames } from "../e2e/support/viewer.js";

const SETTLING_SECONDS = 20;
const SAMPLES = 60;

function forwardLate(from, to) {
  let turn = Promise.resolve();
  const later = (deed) => {
    turn = Promise.all([turn, sleep(20 + Math.random() * 130)]).then(deed);
  };
  from.setNoDelay().on("data", (bytes) => later(() => to.write(bytes)));
  from.on("error", () => {}).on("close", () => later(() => to.destroy()));
}

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
const proxy = createServer((near) => {
  const far = connect(server.port, "127.0.0.1");
  forwardLate(near, far);
  forwardLate(far, near);
});
try {
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await putScene(server, "wall", { delay: 0.3, effects: { a: spray() } });
  const open = async (tile) => {
    const url = `http://127.0.0.1:${proxy.address().port}/s/wall?tile=${tile},2,2`;
    const page = await openPage(browser, url, { prepare: withoutFrames, width: 64, height: 36 });
    await untilState(page, "live");
    // Software WebGL is too slow for four screens, so they ask for pictures and draw none.
    await page.evaluate(() => setInterval(() => window.mote.draw(), 50));
    return page;
  };
  const pages = await Promise.all(["0,0", "0,1", "1,0", "1,1"].map(open));
  await sleep(SETTLING_SECONDS * 1000);

  let widest = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(200);
    const time = Date.now();
    const read = (page) => page.evaluate((at) => window.mote.playoutTick(at - performance.timeOrigin), time);
    const ticks = await Promise.all(pages.map(read));
    widest = Math.max(widest, Math.max(...ticks) - Math.min(...ticks));
  }
  console.log(`The screens were at most ${widest.toFixed(2)} ticks apart.`);
  assert.ok(widest <= 1);
} finally {
  await browser.close();
  proxy.close();
  await server.stop();
}
