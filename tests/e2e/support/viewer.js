// Scenes and probes for tests of the viewer page.
import assert from "node:assert/strict";
import { openPage } from "./browser.js";
import { until } from "./server.js";

/** An effect of one system that throws `rate` big, bright particles a second. */
export function spray(emitter = {}, effect = {}) {
  const jet = { rate: 300, speed: 3, spread: 40, life: 1, size: 0.2, color: "#ffc060", ...emitter };
  return { systems: { drops: { emitters: { jet } } }, ...effect };
}

export async function putScene(server, name, scene) {
  const { status, text } = await server.request("PUT", `/v1/scenes/${name}`, scene);
  assert.equal(status, 201, text);
}

/** Withholds animation frames, as a browser does from a hidden tab. It also spares tests the cost of drawing. */
export function withoutFrames(page) {
  return page.addInitScript(() => {
    window.requestAnimationFrame = () => 0;
  });
}

export function stats(page) {
  return page.evaluate(() => window.mote.stats());
}

export function untilState(page, state) {
  return until(() => page.evaluate((wanted) => document.body.dataset.state === wanted, state), `state ${state}`, 60);
}

/** Opens a viewer and waits until it is live. It closes when test `t` ends, which fails if the page had an error. */
export async function openViewer(t, browser, url, { state = "live", ...options } = {}) {
  const page = await openPage(browser, url, options);
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  if (state) await untilState(page, state);
  return page;
}

/** The next picture, unthinned: its tick, and for each effect a list of sprites as {x, y, z, age}. */
export function takePicture(page) {
  const read = async () => {
    const picture = await window.mote.draw();
    if (!picture) return null;
    const floats = new Float32Array(picture.sprites);
    const effects = picture.batches.map(({ serial, first, count }) => {
      const sprites = Array.from({ length: count }, (_, index) => {
        const [x, y, z, , , , , , age] = floats.subarray((first + index) * 12);
        return { x, y, z, age };
      });
      return [picture.description.systems.find((system) => system.serial === serial).effect, sprites];
    });
    const names = picture.description.systems.map(({ effect }) => effect);
    return { tick: picture.tick, names, effects: Object.fromEntries(effects) };
  };
  return until(() => page.evaluate(read), "a picture");
}
