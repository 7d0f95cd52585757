// How long an input takes to show, in real time: a page, its worker, a socket and a server.
import { launchBrowser, openPage } from "../e2e/support/browser.js";
import { startRelay } from "../e2e/support/relay.js";
import { startServer } from "../e2e/support/server.js";
import { putScene, untilState, withoutFrames } from "../e2e/support/viewer.js";
import { printTable, printTargets } from "./figures.js";

const TRIES = 3 * Number(process.env.ROUNDS ?? 5);
const FAR = { bitsPerSecond: 1e8, roundTrip: 0.15 };
const JITTERY = { ...FAR, jitter: 0.03 };

const emitting = (emitter) => ({ systems: { s: { emitters: { e: { speed: 0, life: 0.2, ...emitter } } } } });
const SCENE = {
  presets: { dot: emitting({ rate: 240 }), flash: emitting({ bursts: { b: { count: 4 } } }) },
  play: { preset: "dot", presets: { flash: true } },
};

/**
 * Runs in the page. It stands in for the renderer, whose software drawing would take longer than all that is measured:
 * each frame shows the picture that was asked for in the frame before. `other` is a second client, for another's input.
 */
async function prepare(link) {
  const PERIOD = 1000 / 60;
  const other = new mote.constructor(link);
  const store = { id: 1e6, maxRows: 2048, samples: 1000, forwards: [] };
  let [picture, isAsking, watcher] = [undefined, false, undefined];
  const sprites = (tick) => {
    const floats = new Float32Array(picture.sprites);
    return picture.batches.flatMap(({ serial, first, count }) => {
      const { effect } = picture.description.systems.find((system) => system.serial === serial);
      const all = Array.from({ length: count }, (_, index) => floats.subarray((first + index) * 12));
      const aged = all.map((sprite) => ({ effect, serial, x: sprite[0], age: sprite[8] + (tick - picture.tick) / 60 }));
      return aged.filter(({ age }) => age >= 0);
    });
  };
  // A timer is the display, since a software GPU holds animation frames up for seconds.
  const nextFrame = () => setTimeout(frame, Math.ceil(PERIOD - (performance.now() % PERIOD)));
  const frame = () => {
    const time = performance.now();
    nextFrame();
    if (picture) watcher?.(sprites(mote.playoutTick(time)), time);
    if (isAsking) return;
    isAsking = true;
    mote.drawInto(store).then((next) => {
      [picture, isAsking] = [next ?? picture, false];
    });
  };
  nextFrame();
  const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
  const watch = (test) =>
    new Promise((done) => {
      watcher = (shown, time) => test(shown, time) && done(performance.now());
    });
  /** In ticks, from `act` to the first frame with a sprite that passes `test`. */
  const time = async (act, test) => {
    await sleep(450);
    // Chromium runs timers together, so one alone would put every input just after a frame.
    await watch(() => true);
    for (const until = performance.now() + Math.random() * PERIOD; performance.now() < until; );
    const began = performance.now();
    act();
    // A machine that stalls may draw no frame in all of a sprite's life.
    const shownAt = await watch((shown) => shown.some(test) || performance.now() > began + 2000);
    return ((shownAt - began) * 60) / 1000;
  };
  while (other.status.state !== "live") await sleep(50);
  // The playout clock settles.
  await sleep(4000);
  window.bench = { other, watch, time };
}

/** Runs in the page. */
async function timeInputs(tries) {
  const { other, time } = bench;
  const [own, theirs] = [await mote.join({ position: [-1, 0, 0] }), await other.join({ position: [100, 0, 0] })];
  const times = { trigger: [], move: [], ownMove: [], ownShot: [] };
  let doubles = 0;
  for (let turn = 1; turn <= tries; turn++) {
    const at = (x) => (sprite) => Math.abs(sprite.x - x) < 0.01;
    const beyond = (name, x) => (sprite) => sprite.effect === name && sprite.x > x + 0.01;
    const move = (player, x) => time(() => player.move({ position: [x, 0, 0] }), beyond(player.name, x - 1));
    times.trigger.push(await time(() => other.play("flash", { position: [-20, 0, 0] }), at(-20)));
    times.move.push(await move(theirs, 100 + turn));
    times.ownMove.push(await move(own, turn - 1));
    times.ownShot.push(await time(() => own.play("flash", { position: [-10, 0, 0] }), at(-10)));
    const [serials, until] = [new Set(), performance.now() + 400];
    await bench.watch((shown) => {
      for (const { effect, serial } of shown) if (effect.startsWith(own.name)) serials.add(serial);
      return performance.now() > until;
    });
    doubles += Math.max(0, serials.size - 2);
  }
  await Promise.all([own.leave(), theirs.leave()]);
  return { times, doubles };
}

/** Runs in the page: another's steady walk, as the speeds between frames over the true one. */
async function timeWalk(seconds) {
  const walker = await bench.other.join({ position: [0, 0, 0] });
  const [began, speeds] = [performance.now(), []];
  let last;
  await bench.watch((shown, time) => {
    walker.move({ position: [(time - began) / 1000, 0, 0] }, time);
    // Where it was at one age, between two sprites, since births do not fall on frames.
    const trail = shown.filter(({ effect }) => effect === walker.name);
    const [older, newer] = [trail.findLast(({ age }) => age > 0.04), trail.find(({ age }) => age <= 0.04)];
    const x = older && newer && older.x + ((newer.x - older.x) * (older.age - 0.04)) / (older.age - newer.age);
    if (x && last?.x && time > began + 2000) speeds.push(((x - last.x) * 1000) / (time - last.time));
    last = { x, time };
    return time > began + 2000 + seconds * 1000;
  });
  await walker.leave();
  return speeds;
}

const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(values.length * share)];

const server = await startServer({ args: ["--quiet"] });
const browser = await launchBrowser();

async function inPage(name, { delay, link, mode = "seed" }, measure, argument) {
  await putScene(server, name, { ...SCENE, delay });
  const relay = link && (await startRelay(server, link));
  const url = `${(relay ?? server).url}/s/${name}`;
  const page = await openPage(browser, `${url}?bare&mode=${mode}`, { width: 64, height: 64, prepare: withoutFrames });
  await untilState(page, "live");
  await page.evaluate(prepare, url);
  const result = await page.evaluate(measure, argument);
  await page.close();
  if (page.problems.length) throw new Error(page.problems[0]);
  relay?.close();
  return result;
}

const CASES = {
  "Loopback, `delay` 0.1": { delay: 0.1 },
  "Loopback, `delay` 0": { delay: 0 },
  "150 ms round trip": { delay: 0.1, link: FAR },
  "150 ms round trip, snapshots": { delay: 0.1, link: FAR, mode: "snapshot" },
};
const results = [];
for (const [index, options] of Object.values(CASES).entries())
  results.push(await inPage(`inputs-${index}`, options, timeInputs, TRIES));
const speeds = await inPage("walk", { delay: 0.1, link: JITTERY }, timeWalk, TRIES);
await browser.close();
await server.stop();

const median = (values) => quantile(values, 0.5);
printTable(
  ["Ticks until it shows, median", "Another's one-shot", "Another's move", "Own move", "Own one-shot"],
  Object.keys(CASES).map((name, index) => [name, ...Object.values(results[index].times).map(median)]),
);
const [, prompt, ...far] = results;
const unevenness = quantile(
  speeds.map((speed) => 100 * Math.abs(speed - 1)),
  0.95,
);
printTargets([
  [
    "Own move behind a 150 ms round trip, ticks",
    Math.max(...far.map(({ times }) => median(times.ownMove))),
    "at most",
    2,
  ],
  ["Own one-shot behind it, ticks", Math.max(...far.map(({ times }) => median(times.ownShot))), "at most", 2],
  ["Double images", results.reduce((sum, { doubles }) => sum + doubles, 0), "at most", 0],
  ["Another's move on loopback with `delay` 0, ticks", median(prompt.times.move), "at most", 5],
  ["Error in another's speed under 30 ms of jitter, % in 19 frames of 20", unevenness, "at most", 25],
]);
