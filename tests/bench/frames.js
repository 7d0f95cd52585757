// What a million particles cost a viewer in Chromium: the CPU of a frame beside one copy, and pictures a second.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene } from "../e2e/support/api.js";
import { launchBrowser, openPage, openStill } from "../e2e/support/browser.js";
import { MOTE, startServer } from "../e2e/support/server.js";
import { untilState } from "../e2e/support/viewer.js";
import { printTable, printTargets } from "./figures.js";
import { compiled, ROUNDS } from "./race.js";
import { fountain, turbulence } from "./scenes.js";

const MILLION = 1_000_000;
const [WARM_UP_TICKS, ROUND_TICKS, COPIES] = [300, 60, 40];
const [SETTLING_MS, LIVE_SECONDS] = [6000, 5];
/** A display's frames and the scene's ticks have different clocks, so a second may hold one fewer. */
const SIXTY = 59;

function inAlpha(scene) {
  scene.effects.jet.systems.drops.look.blend = "alpha";
  return scene;
}

function colored(scene, color, attributes) {
  const { drops } = scene.effects.jet.systems;
  Object.assign(drops, { attributes, look: { ...drops.look, color } });
  return scene;
}

/** Each is a name, a scene or a preset, and how many it holds if that is steady. */
const workloads = {
  fountain: ["Fountain", fountain(MILLION), MILLION],
  three: ["Fountain of three million", fountain(3 * MILLION), 3 * MILLION],
  turbulence: ["Turbulence", turbulence(MILLION), MILLION],
  sorted: ["Turbulence, sorted alpha", inAlpha(turbulence(MILLION)), MILLION],
  speed: ["Fountain, coloured by speed", colored(fountain(MILLION), "=hsv(speed / 10, 1, 1)"), MILLION],
  attribute: [
    "Fountain, coloured by an attribute",
    colored(fountain(MILLION), "=hsv(own, 1, 1)", { own: "=random()" }),
    MILLION,
  ],
  ...Object.fromEntries(
    ["attractor", "galaxy", "finale", "sandstorm", "stir"].map((preset) => [preset, [`The preset ${preset}`, preset]]),
  ),
};

/** A software driver would do the GPU's work on these same cores. */
function leaveOutDrawCalls(page) {
  return page.addInitScript(() => {
    for (const call of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"])
      WebGL2RenderingContext.prototype[call] = () => {};
  });
}

/** Headless Chromium sometimes gives a page one animation frame a second, so a timer stands in for a display of 60 Hz. */
function timeFrames(page) {
  return page.addInitScript(() => {
    const period = 1000 / 60;
    window.requestAnimationFrame = (callback) => {
      const due = (Math.floor((performance.now() + 1) / period) + 1) * period;
      return setTimeout(() => callback(due), Math.ceil(due - performance.now()));
    };
  });
}

/** Runs in the page. The canvas is small, since software composites it, and would have the particles thinned. */
function drawEveryParticle() {
  moteViewport.renderer.detailLimit = () => ({
    eye: [0, 0, 0],
    pixelsPerRadian: 1,
    spritesPerPixel: 0,
    maxSprites: 1e9,
  });
}

/** Runs in the page. The worker answers in order, so the second seek waits for the frame's picture. */
async function takeTicks([ticks, draws]) {
  for (let i = 0; i < ticks; i++) {
    const tick = mote.stats().tick + 1;
    await mote.seek(tick);
    if (draws) moteViewport.frame(tick * (1000 / 60));
    await mote.seek(tick);
    if (draws && moteViewport.picture.tick !== tick) throw new Error(`tick ${tick} had no picture`);
  }
  moteViewport.renderer.renderer.getContext().getError();
  return mote.stats().drawn;
}

/** Runs in the page. */
function copy(times) {
  window.copies ??= [0, 1].map((value) => new Uint8Array(48e6).fill(value + 1));
  for (let i = 0; i < times; i++) copies[0].set(copies[1]);
}

function expectAll(name, drawn, live) {
  if (live && !(Math.abs(drawn / live - 1) < 0.02)) throw new Error(`${name} drew ${drawn}, not ${live}`);
}

/** Milliseconds, each the best round's. The page is taken a tick at a time, so a busy machine drops no work. */
async function measureCpu(browser, server, [name, scene, live]) {
  const body = live ? compiled(scene) : execFileSync(MOTE, ["compile", scene, "--out", "-"]);
  const prepare = (page) =>
    Promise.all([leaveOutDrawCalls(page), page.route("**/compiled", (route) => route.fulfill({ body }))]);
  const page = await openStill(browser, server.url, "flame", { tick: 1, lead: 0, width: 64, height: 64, prepare });
  const tools = await browser.newBrowserCDPSession();
  async function cpuMilliseconds() {
    const { processInfo } = await tools.send("SystemInfo.getProcessInfo");
    const of = (wanted) => processInfo.reduce((sum, { type, cpuTime }) => sum + (type === wanted ? cpuTime : 0), 0);
    return [of("renderer") * 1000, of("GPU") * 1000];
  }
  async function timed(times, work, argument) {
    const before = await cpuMilliseconds();
    const result = await page.evaluate(work, argument);
    const [own, gpu] = (await cpuMilliseconds()).map((after, i) => (after - before[i]) / times);
    return { own, gpu, result };
  }
  await page.evaluate(drawEveryParticle);
  await page.evaluate((tick) => mote.seek(tick), WARM_UP_TICKS);
  await page.evaluate(copy, 1);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    // After ticks with no picture, the first picture has more than a tick's changes to send.
    await page.evaluate(takeTicks, [round ? 10 : ROUND_TICKS, true]);
    const frame = await timed(2 * ROUND_TICKS, takeTicks, [2 * ROUND_TICKS, true]);
    expectAll(name, frame.result, live);
    const [tick, copied] = [
      await timed(ROUND_TICKS, takeTicks, [ROUND_TICKS, false]),
      await timed(COPIES, copy, COPIES),
    ];
    rounds.push({ drawn: frame.result, copy: copied.own, tick: tick.own, frame: frame.own, gpu: frame.gpu });
  }
  await page.close();
  return Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, Math.min(...rounds.map((each) => each[key]))]));
}

/** The viewer's page as it runs by itself, on a live scene. Gives the median second's pictures, and the mode. */
async function watchLive(browser, server, key, [, scene, live]) {
  await createScene(server, key, live ? scene : (await server.request("GET", `/v1/presets/${scene}/scene`)).body);
  const url = `${server.url}/s/${key}?bare&detail=full`;
  const prepare = (page) => Promise.all([leaveOutDrawCalls(page), timeFrames(page)]);
  const page = await openPage(browser, url, { width: 64, height: 64, prepare });
  await untilState(page, "live");
  await page.evaluate(drawEveryParticle);
  await sleep(SETTLING_MS);
  const seconds = [];
  for (let second = 0; second < LIVE_SECONDS; second++) {
    await sleep(1000);
    const { picturesPerSecond, drawn, particles, mode } = await page.evaluate(() => mote.stats());
    seconds.push({ mode, pictures: mode === "seed" && drawn > 0.9 * particles ? picturesPerSecond : 0 });
  }
  await page.close();
  await server.request("DELETE", `/v1/scenes/${key}`);
  return seconds.sort((a, b) => a.pictures - b.pictures)[LIVE_SECONDS >> 1];
}

const [server, browser] = [await startServer({ args: ["--quiet"] }), await launchBrowser()];
const results = {};
try {
  for (const [key, workload] of Object.entries(workloads)) {
    if ((process.env.WORKLOAD ?? key) !== key) continue;
    console.error(`measuring: ${workload[0]}`);
    const cpu = await measureCpu(browser, server, workload);
    const [inCopies, beyondTick] = [cpu.frame / cpu.copy, (cpu.frame - cpu.tick) / cpu.copy];
    results[key] = {
      name: workload[0],
      ...cpu,
      inCopies,
      beyondTick,
      ...(await watchLive(browser, server, key, workload)),
    };
  }
} finally {
  await browser.close();
  await server.stop();
}

printTable(
  [
    "A viewer in Chromium",
    "Drawn",
    "One copy, ms",
    "Tick, ms",
    "Frame, ms",
    "GPU process, ms",
    "Pictures a second",
    "Mode",
  ],
  Object.values(results).map((each) =>
    ["name", "drawn", "copy", "tick", "frame", "gpu", "pictures", "mode"].map((key) => each[key]),
  ),
);
const targets = [
  ["fountain", "Fountain of a million in Chromium: copies of CPU a frame", "inCopies", "at most", 1],
  ["fountain", "Fountain of a million in Chromium: pictures a second", "pictures", "at least", SIXTY],
  ["three", "Fountain of three million in Chromium: pictures a second", "pictures", "at least", SIXTY],
  ["turbulence", "Turbulent million in Chromium: copies a frame beyond its tick", "beyondTick", "at most", 1.5],
  ["turbulence", "Turbulent million in Chromium: pictures a second in seed mode", "pictures", "at least", SIXTY],
  ["sorted", "The same in sorted alpha sprites: copies a frame beyond its tick", "beyondTick", "at most", 3],
  ["attractor", "Lorenz million in Chromium: pictures a second in seed mode", "pictures", "at least", SIXTY],
  ["sandstorm", "The preset sandstorm in Chromium: pictures a second in seed mode", "pictures", "at least", SIXTY],
  ["stir", "The preset stir in Chromium: pictures a second in seed mode", "pictures", "at least", SIXTY],
];
printTargets(
  targets.flatMap(([key, name, figure, ...limit]) => (results[key] ? [[name, results[key][figure], ...limit]] : [])),
);
