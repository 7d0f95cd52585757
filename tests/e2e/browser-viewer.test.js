// What the viewer page shows, in Chromium, against a real server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, openStill, readPixels } from "./support/browser.js";
import { MOTE, startServer, until } from "./support/server.js";
import { openViewer, putScene, spray, stats, takePicture, withoutFrames } from "./support/viewer.js";

const HASH_FRAME = 11;
const FRAMELESS = { prepare: withoutFrames };

let server;
let browser;
before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
});
after(async () => {
  await browser.close();
  await server.stop();
});

const serverStats = async (scene) => (await server.request("GET", `/v1/scenes/${scene}/stats`)).body;

/** The server's hash at each tick that it has announced, read from raw messages as docs/wire.md lays them out. */
function announcedHashes(messages) {
  const hashes = new Map();
  for (const message of messages.filter((bytes) => bytes[0] !== 0x28)) {
    let at = 0;
    const varint = () => (message[at] & 128 ? (message[at++] & 127) + 128 * varint() : message[at++]);
    while (at < message.length) {
      const type = message[at++];
      const end = varint() + at;
      if (type === HASH_FRAME) hashes.set(varint(), message.readBigUInt64LE(at).toString(16).padStart(16, "0"));
      at = end;
    }
  }
  return hashes;
}

function brightPixels({ data }) {
  return data.filter((value, index) => index % 4 === 0 && value > 140).length;
}

test("two pages, one joining late during edits, match the server's hash at every check", async (t) => {
  await putScene(server, "pair", { effects: { a: spray({ life: 2 }) } });
  const witness = await server.connect("pair");
  let editing = true;
  const edits = (async () => {
    for (let round = 0; editing; round++) {
      const patch = { position: [round % 5, 0, 0], intensity: 1 + (round % 3) };
      const { status } = await witness.request("PATCH", `/v1/scenes/pair/effects/a?over=${round % 2}`, patch);
      assert.equal(status, 200);
      await sleep(70);
    }
  })();
  const join = async (checks) => {
    const page = await openViewer(t, browser, `${server.url}/s/pair`, FRAMELESS);
    await page.evaluate(() => {
      window.checks = [];
      // The hash that comes with a fresh start is one that the witness never gets.
      window.mote.on("check", (check) => check.tick % 60 === 0 && window.checks.push(check));
    });
    await until(() => page.evaluate((count) => window.checks.length >= count, checks));
    return page;
  };
  const pages = [];
  try {
    pages.push(await join(1), await join(3));
  } finally {
    editing = false;
    await edits;
  }

  for (const page of pages) {
    const checks = await page.evaluate(() => window.checks);
    await until(() => announcedHashes(witness.frames).has(checks.at(-1).tick));
    const hashes = announcedHashes(witness.frames);
    for (const { tick, hash } of checks) assert.equal(hash, hashes.get(tick), `tick ${tick}`);
    const { mode, hashMismatches, resyncs, particles, bytes, connections } = await stats(page);
    assert.deepEqual([mode, hashMismatches, resyncs, connections], ["seed", 0, 0, 1]);
    assert.ok(particles > 0 && bytes > 0);
  }
  await witness.close();
});

test("both modes draw a moving picture, and the switch goes between them", async (t) => {
  await putScene(server, "moving", { effects: { a: spray() } });
  const page = await openViewer(t, browser, `${server.url}/s/moving?mode=Snapshot`);
  const hideControls = (hidden) => page.evaluate((on) => document.body.classList.toggle("bare", on), hidden);
  for (const mode of ["snapshot", "seed"]) {
    await page.click(`#modes label:has([value=${mode}])`);
    await until(async () => (await stats(page)).mode === mode);
    await until(async () => /particles.*B\/s.*viewer/.test(await page.textContent("#figures")));
    await hideControls(true);
    const seen = new Set();
    await until(async () => seen.add(brightPixels(await readPixels(page))).size >= 3, "three different pictures");
    assert.ok(Math.max(...seen) > 200, `${mode} mode lit ${[...seen]} pixels`);
    await hideControls(false);
  }
  assert.match(page.url(), /\?mode=seed$/);
});

test("a late joiner's first picture has the bend in the plume and the half-spent firework", async (t) => {
  const act = async (method, path, body) => {
    const { status, text } = await server.request(method, `/v1/scenes/late${path}`, body);
    assert.ok(status < 300, text);
    return text;
  };
  await putScene(server, "late", { effects: { smoke: spray({ rate: 20, speed: 1, spread: 0, life: 10 }) } });
  await act("POST", "/step", { ticks: 55 * 60 });
  await act("PUT", "/operators/wind", { type: "force", acceleration: [1, 0, 0] });
  await act("POST", "/step", { ticks: 4 * 60 });
  const shell = spray({ rate: 0, bursts: { once: { count: 50 } }, speed: 2, spread: 180, life: 2 });
  const { name } = JSON.parse(await act("POST", "/effects", shell));
  await act("POST", "/step", { ticks: 60 });
  await serverStats("late");

  const { effects } = await takePicture(await openViewer(t, browser, `${server.url}/s/late`, FRAMELESS));
  assert.ok(Math.abs(effects.smoke.length - 200) <= 1);
  for (const { x, age } of effects.smoke) {
    assert.ok(Math.abs(x - Math.min(age, 5) ** 2 / 2) < 0.1, `smoke of age ${age} is at x = ${x}`);
  }
  assert.equal(effects[name].length, 50);
  for (const { age } of effects[name]) assert.ok(Math.abs(age - 1) < 0.02);
});

test("at 30 and at 240 frames a second a particle is drawn on the same path, moving at every frame", async (t) => {
  const bullet = spray({ rate: 0, bursts: { once: { count: 1 } }, direction: [1, 0, 0], spread: 0, life: 600 });
  await putScene(server, "rates", { effects: { bullet } });
  const page = await openViewer(t, browser, `${server.url}/s/rates`, FRAMELESS);
  for (const rate of [30, 240]) {
    const frames = await page.evaluate(async (hertz) => {
      const viewport = window.moteViewport;
      const drawn = [];
      // Software WebGL cannot keep this pace, so the test takes the renderer's place and does as its shader does.
      viewport.renderer.render = (tick) => {
        const [x, , , , vx] = new Float32Array(viewport.picture.sprites);
        const ahead = tick - viewport.picture.tick;
        const keptUp = Math.abs(ahead) < 14 && viewport.picture.spriteCount === 1;
        if (keptUp) drawn.push({ time, tick, x: x + (vx * ahead) / 60 });
      };
      let time;
      while (drawn.length < hertz / 2) {
        await new Promise((resolve) => setTimeout(resolve, 1000 / hertz));
        time = performance.now();
        viewport.frame(time);
      }
      return drawn;
    }, rate);
    for (const { tick, x } of frames) assert.ok(Math.abs(x - (3 * tick) / 60) < 1e-3, `x = ${x} at tick ${tick}`);
    const paces = frames.slice(1).map(({ time, tick }, i) => (tick - frames[i].tick) / (time - frames[i].time) / 0.06);
    const even = paces.filter((pace) => Math.abs(pace - 1) < 0.2);
    assert.ok(even.length > 0.75 * paces.length, `at ${rate} a second, time passed at ${paces}`);
  }
});

test("a tab with no animation frames keeps in step, and shows no old firework when it returns", async (t) => {
  await putScene(server, "hidden", { effects: { steady: spray() } });
  const page = await openViewer(t, browser, `${server.url}/s/hidden`, FRAMELESS);
  const shell = spray({ rate: 0, bursts: { once: { count: 100 } }, life: 0.3 });
  const statuses = await page.evaluate(async (body) => {
    const answers = [];
    for (let count = 0; count < 200; count++) answers.push((await window.mote.request("POST", "effects", body)).status);
    return answers;
  }, shell);
  assert.deepEqual(new Set(statuses), new Set([201]));
  const { tick } = await until(async () => {
    const now = await serverStats("hidden");
    return now.one_shots === 0 && now;
  });
  await until(async () => (await stats(page)).checkedTick >= tick);

  const picture = await takePicture(page);
  assert.ok(picture.tick >= tick);
  assert.deepEqual(picture.names, ["steady"]);
  const { hashMismatches, resyncs } = await stats(page);
  assert.deepEqual([hashMismatches, resyncs], [0, 0]);
});

test("a script makes requests and hears events through window.mote", async (t) => {
  await putScene(server, "script", { effects: { a: spray() } });
  const page = await openViewer(t, browser, `${server.url}/s/script`, FRAMELESS);
  const { written, stale, wrong, read, heard } = await page.evaluate(async () => {
    const { mote } = window;
    const event = new Promise((resolve) => mote.on("event", resolve));
    mote.reconnect({ events: ["edits"] });
    const written = await mote.request("PUT", "effects/a/scale", 2);
    return {
      written,
      stale: await mote.request("PUT", "effects/a/scale", 3, { ifMatch: written.revision - 1 }),
      wrong: await mote.request("PATCH", "effects/a", { scael: 3 }),
      read: await mote.request("GET", "/v1/scenes/script/effects/a/scale"),
      heard: await event,
    };
  });
  assert.deepEqual([written.status, stale.status, wrong.status, read.body], [200, 412, 422, 2]);
  assert.equal(wrong.body.pointer, "/effects/a/scael");
  assert.equal(heard.revision, written.revision);
});

test("a preset held at a tick has the particles that the command line simulates", async () => {
  const expected = JSON.parse(execFileSync(MOTE, ["simulate", "flame", "--ticks", "90"]));
  const page = await openStill(browser, server.url, "flame", { tick: 90, lead: 2 });
  const { mode, tick, particles } = await stats(page);
  assert.deepEqual([mode, tick, particles], ["local", 90, expected.particles]);
  assert.ok(brightPixels(await readPixels(page)) > 100);
  await page.close();
  assert.deepEqual(page.problems, []);
});

test("a browser with no WebGL 2, or no SIMD, is told so", async (t) => {
  await putScene(server, "old", { effects: { a: spray() } });
  const noWebGl = (page) =>
    page.addInitScript(() => {
      HTMLCanvasElement.prototype.getContext = () => null;
    });
  const blind = await openViewer(t, browser, `${server.url}/s/old`, { prepare: noWebGl, state: "failed" });
  assert.match(await blind.innerText("#notice"), /no WebGL 2/);
  blind.problems = blind.problems.filter((problem) => !problem.startsWith("THREE."));

  // To an old browser, a module with SIMD is one that does not validate.
  const noSimd = (page) => page.context().route("**/replica.wasm", (route) => route.fulfill({ body: "\0asm\xff" }));
  const old = await openViewer(t, browser, `${server.url}/s/old`, { prepare: noSimd, state: "failed" });
  assert.match(await old.innerText("#notice"), /WebAssembly with SIMD/);
});
