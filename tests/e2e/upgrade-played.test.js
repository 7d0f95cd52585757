// The recordings and compiled files of earlier releases play whole. tests/fixtures/show.js says what is in them.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { decode } from "cborg";
import { ENDS_AT, OPENS_AT } from "../fixtures/show.js";
import { expect } from "./support/api.js";
import { mote, moteJson } from "./support/command.js";
import { releases } from "./support/fixtures.js";
import { shell } from "./support/installed.js";
import { killServers, MOTE, startServer, temporaryFolder, until } from "./support/server.js";
import { playInWasm } from "./support/wasm.js";

const ENGINE = Number(/engine (\d+)/.exec(mote(["--version"]).stdout)[1]);
const LENGTH = (ENDS_AT - OPENS_AT) * 60;
const probe = join(temporaryFolder(), "probe");

before(() => {
  const build = dirname(MOTE);
  return shell(
    `cc $CFLAGS -Inative/include tests/e2e/support/probe.c ${build}/libmote.so.1 -Wl,-rpath,${build} -o ${probe}`,
  );
});
after(killServers);

function parse(csv) {
  const [names, ...rows] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, i) => [names[i], i < 2 ? cell : Number(cell)])));
}

const particlesAfter = (file, ticks) => parse(mote(["simulate", file, "--ticks", `${ticks}`, "--dump", "csv"]).stdout);
const summaryAfter = (file, ticks) => moteJson(["simulate", file, "--ticks", `${ticks}`]);
const of = (particles, effect) => particles.filter((particle) => particle.effect === effect);
const youngest = (particles) => particles.reduce((a, b) => (a.age < b.age ? a : b));
const oneShotAt = (particles, height) =>
  particles.filter(({ effect, y }) => /^(shot|cue)-/.test(effect) && y > height - 1 && y < height + 9);

function assertNear(actual, expected, tolerance, what) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}

/** The youngest particle of the lamp has felt only the present acceleration. */
function assertLift(particles, expected) {
  const { vx, vy, age } = of(particles, "lamp").find(({ age }) => age > 0.01 && age < 0.03);
  for (const [i, velocity] of [vx, vy].entries()) assertNear(velocity / age, expected[i], 0.01, "the lamp's lift");
}

/** `at(second)` gives the particles at that second of the show. */
function checkCues(at) {
  const tick = 1 / 60;
  const bells = [5.5, 5.5 + tick, 6.5, 7.5, 7.5 + tick].map((second) => of(at(second), "bell").length);
  assert.deepEqual(bells, [0, 11, 0, 0, 11]);
  const flares = [7, 7 + tick, 8 + tick].map((second) => oneShotAt(at(second), 20).length);
  assert.deepEqual(flares, [0, 25, 0]);
  assertLift(at(5), [0, 0]);
  assertLift(at(5.05), [0, 4]);
}

function checkOpening(particles, recorded) {
  const keyOf = ({ effect, system, id }) => `${effect}/${system}/${id}`;
  assert.deepEqual(particles.map(keyOf).sort(), recorded.map(keyOf).sort());
  // These are in key frames, which no physics comes between.
  for (const effect of ["pool", "flag"]) assert.deepEqual(of(particles, effect), of(recorded, effect));
  for (const [i, { x, size }] of of(recorded, "dust").entries()) {
    assertNear(of(particles, "dust")[i].x, x, 1e-4, "a mote of dust");
    assert.equal(of(particles, "dust")[i].size, size);
  }
}

function checkOneShots(at) {
  for (const second of [4, 5.5]) {
    const salute = oneShotAt(at(second), 10);
    assert.equal(salute.length, 40);
    assertNear(salute[0].y, 10 + 2 * (second - 3), 1e-3, "the salute's height");
  }
  assert.equal(oneShotAt(at(6.5), 10).length, 0);
  assert.deepEqual(
    [6.5, 7].map((second) => oneShotAt(at(second), 30).length),
    [10, 0],
  );
  assert.deepEqual(
    [8, 8.5].map((second) => oneShotAt(at(second), 40).length),
    [0, 13],
  );
}

function checkEases(at) {
  for (const second of [4, 5.5, 7, 8.5, 11]) {
    assertNear(youngest(of(at(second), "marker")).x, Math.min(second - 1, 8), 0.02, "the marker's place");
    const { x, z } = youngest(of(at(second), "halo"));
    assertNear(Math.hypot(x, z), Math.min(second - 2.5, 5), 0.02, "the halo's radius");
  }
}

function checkWhatLasts(particles) {
  const within = (effect, middle, reach) =>
    of(particles, effect).filter(({ x, y, z }) => Math.hypot(x - middle, y, z) < reach).length;
  // Without its bonds and pins, the cloth would be on the floor, 5 m down.
  assert.deepEqual([within("pool", -3, 0.51), within("flag", 3, 1.5), within("dust", 0, 5.51)], [60, 25, 20]);
}

function assertHasAssets(compiled) {
  const assets = Object.entries(decode(compiled).assets);
  assert.equal(assets.length, 2);
  for (const [hash, bytes] of assets) assert.equal(createHash("sha256").update(bytes).digest("hex"), hash);
}

function moments(file, start) {
  const seen = new Map();
  return (second) => {
    const ticks = Math.round((second - start) * 60);
    return seen.get(ticks) ?? seen.set(ticks, particlesAfter(file, ticks)).get(ticks);
  };
}

async function libraryStatusAt(file, tick) {
  const child = spawn(probe, [file, "paused=1"], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ask = async (line) => child.stdin.write(`${line}\n`) && JSON.parse((await lines.next()).value);
  const when = (condition) => until(async () => [await ask("status")].find(condition), String(condition));
  try {
    assert.equal((await when(({ state }) => state !== "opening")).state, "playing");
    await ask(`seek ${tick}`);
    return await when((status) => status.tick === tick);
  } finally {
    child.stdin.end();
    await once(child, "close");
  }
}

test("every earlier engine version has fixtures", () => {
  for (let engine = 1; engine < ENGINE; engine++)
    assert.ok(
      releases.some((release) => release.engine === engine),
      `engine ${engine} has none: see tests/fixtures/README.md`,
    );
});

for (const release of releases) {
  for (const name of ["show.mote", "show.cbor"]) {
    const file = release.file(name);
    const title = `${name} of ${release.name}`;

    test(`${title} has its one-shots, eases, liquid, cloth, cues and edits at their times`, () => {
      const at = moments(file, OPENS_AT);
      checkOpening(at(OPENS_AT), parse(readFileSync(release.file("show-opening.csv"), "utf8")));
      for (const check of [checkOneShots, checkEases, checkCues]) check(at);
      assertLift(at(7), [0, -8]);
      // Engine 1 started the cues again when they were written, 9 s in.
      assertLift(at(10), [0, -8]);
      assertLift(at(10.05), release.engine === 1 ? [12, 0] : [0, -8]);
      checkWhatLasts(at(ENDS_AT));
      const { length, hash_checks } = moteJson(["simulate", file]);
      assert.deepEqual([length, hash_checks > 0], [LENGTH, release.engine === ENGINE]);
    });

    test(`${title} compiles for today's engine, and plays the same in libmote`, async () => {
      const compiled = mote(["compile", file, "--out", "-"], { encoding: "buffer" }).stdout;
      assert.equal(decode(compiled).engine, ENGINE);
      assertHasAssets(compiled);
      assert.equal(playInWasm(compiled).step(LENGTH).hash(), summaryAfter(file, LENGTH).hash);
      const status = await libraryStatusAt(file, 100);
      assert.deepEqual([status.particles, status.length], [summaryAfter(file, 100).particles, LENGTH]);
    });

    test(`${title} is served, and a viewer who joins it sees the same`, async () => {
      const server = await startServer({ args: ["--play", file] });
      const ask = (...request) => expect(200, server.request(...request));
      const paused = await ask("POST", "/v1/scenes/show/pause");
      const expected = summaryAfter(file, 220);
      const stats = await ask("POST", "/v1/scenes/show/step", { ticks: expected.tick - paused.tick });
      assert.equal(stats.hash, expected.hash);
      const again = join(temporaryFolder(), "again.mote");
      assert.equal(mote(["record", `${server.url}/s/show`, "--seconds", "0", "--out", again]).status, 0);
      assert.equal(summaryAfter(again, 0).hash, expected.hash);
      await server.stop();
    });
  }

  test(`the looped show of ${release.name} keeps its long-lived particles, and each round is as it was seen`, () => {
    // A round of engine 1 began with what the last had left. Later ones go back to the document's values.
    const home = release.engine === 1 ? 2 : 0;
    const places = { 21: 3 + home / 2, 22.5: 4, 23.5: 2, 24.25: home, 25: 3 + home / 2, 26: 6, 28.25: home };
    const recorded = parse(readFileSync(release.file("loop-opening.csv"), "utf8"));
    for (const name of ["loop.mote", "loop.cbor"]) {
      const at = moments(release.file(name), 21);
      assert.deepEqual(of(at(21), "dust"), of(recorded, "dust"));
      assert.equal(of(at(29), "dust").length, 29);
      for (const [second, x] of Object.entries(places))
        assertNear(youngest(of(at(Number(second)), "marker")).x, x, 0.1, `the marker's place at ${second} s`);
    }
  });

  test(`the compiled scene of ${release.name} has its cues, bodies and baked shapes`, () => {
    const at = moments(release.file("scene.cbor"), 0);
    checkCues(at);
    checkWhatLasts(at(ENDS_AT));
    assert.equal(of(at(2.25), "bell").length, 7);
    for (const system of ["letters", "picture", "wedge"]) {
      const places = at(5)
        .filter((particle) => particle.system === system)
        .map(({ x }) => x);
      assert.equal(new Set(places).size, 12, `${system} is more than a point`);
    }
    assertHasAssets(mote(["compile", release.file("scene.cbor"), "--out", "-"], { encoding: "buffer" }).stdout);
  });

  test(`the compiled files of ${release.name} play in wasm as they are, forward and back`, () => {
    for (const name of ["show.cbor", "scene.cbor"]) {
      const player = playInWasm(readFileSync(release.file(name)));
      for (const tick of [0, LENGTH, 100]) {
        assert.ok(player.seek(tick));
        assert.equal(player.hash(), summaryAfter(release.file(name), tick).hash);
      }
    }
  });
}

test("the files of a later engine say that Mote must be upgraded", () => {
  const compiled = mote(["compile", "flame", "--out", "-"], { encoding: "buffer" }).stdout;
  compiled[compiled.indexOf("engine") + "engine".length] = ENGINE + 1;
  const refused = mote(["simulate", "-", "--ticks", "1"], { input: compiled });
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, RegExp(`engine version ${ENGINE + 1}, and this release reads up to ${ENGINE}: upgrade`));
  const input = readFileSync(releases[0].file("show.mote"), "utf8").replace(/"engine":\d+/, `"engine":${ENGINE + 1}`);
  const played = mote(["simulate", "-"], { input });
  assert.equal(played.status, 0);
  assert.match(played.stderr, /lacks what was under way when it began: upgrade Mote/);
});
