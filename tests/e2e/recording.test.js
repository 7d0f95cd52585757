import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { decode } from "cborg";
import { mote, moteJson } from "./support/command.js";
import { killServers, MOTE, startServer, temporaryFolder, until } from "./support/server.js";

const TOKEN = "recording-token";
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP4z8DwHwAFAAH/VscvDQAAAABJRU5ErkJggg==",
  "base64",
);
const TEXTURE = createHash("sha256").update(PNG).digest("hex");
const SPARKS = { systems: { s: { emitters: { e: { bursts: { b: { count: 20 } }, spread: 90, life: 2 } } } } };
const SCENE = {
  title: "Naïve “show”",
  presets: { sparks: SPARKS },
  effects: {
    jet: {
      systems: {
        water: {
          emitters: { nozzle: { rate: 90, spread: 30, speed: { mean: 3, var: 1 }, color: "#3366cc80" } },
          operators: { air: { type: "drag", rate: 0.3 } },
          look: { type: "sprite", texture: TEXTURE },
        },
      },
    },
    dust: { prewarm: 20, systems: { motes: { emitters: { all: { rate: 3, life: 30, spread: 180 } } } } },
  },
  cues: { pop: { at: 0.5, every: 1.5, method: "POST", path: "/effects?preset=sparks" } },
};

const folder = temporaryFolder();
const recorders = [];
const lines = (file) => readFileSync(file, "utf8").split("\n").slice(0, -1).map(JSON.parse);
const liveHashes = new Map();
const show = join(folder, "show.mote");
let server;

function save(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

async function record(host, scene, file) {
  const child = spawn(MOTE, ["record", `${host.url}/s/${scene}#token=${TOKEN}`, "--out", file]);
  recorders.push(child);
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name].on("data", (text) => (output[name] += text));
  const closed = once(child, "close");
  await until(() => existsSync(file) && lines(file).length > 1, "the opening");
  return {
    reached: (tick) => until(() => lines(file).some((line) => line.tick >= tick), `tick ${tick}`),
    async stop(signal = "SIGINT") {
      child.kill(signal);
      return { status: (await closed)[0], ...output };
    },
  };
}

async function call(host, method, path, body) {
  const reply = await host.request(method, `/v1/scenes/${path}`, body);
  assert.ok(reply.status < 300, `${method} ${path}: ${reply.text}`);
  return reply.body;
}

const stepToWholeSecond = async (host, scene) =>
  call(host, "POST", `${scene}/step`, { ticks: 60 - ((await call(host, "GET", `${scene}/stats`)).tick % 60) });

function assertOneLine({ status, stdout, stderr }, cause) {
  assert.deepEqual([status, stdout, stderr.trimEnd().split("\n").length], [1, "", 1], stderr);
  assert.match(stderr, cause);
}

before(async () => {
  server = await startServer({ token: TOKEN });
  await server.request("POST", "/v1/assets", PNG);
  await call(server, "PUT", "show", SCENE);
  await call(server, "POST", "show/pause");
  await call(server, "PUT", "show/effects/jet/position?over=3", [2, 1, 0]);
  await call(server, "POST", "show/step", { ticks: 45 });
  const recorder = await record(server, "show", show);
  const water = "show/effects/jet/systems/water";
  for (const [method, path, body] of [
    ["PUT", `${water}/operators/air/rate?over=0.7`, 1.1],
    ["PATCH", `${water}/operators/air`, { type: "force", acceleration: [0, -9.81, 0.1] }],
    ["PATCH", `${water}/emitters/nozzle`, { direction: "outward", shape: { type: "ring" }, color: null }],
    ["POST", "show/effects", { preset: "sparks", tint: "#ff8800" }],
    ["POST", "show/effects/jet/burst", { count: 33 }],
    ["POST", "show/effects/jet/stop"],
    ["POST", "show/effects/jet/restart"],
    ["DELETE", `${water}/operators/air`],
    ["PUT", "show/cues/big", { at: 0.2, method: "PUT", path: "/effects/jet/scale?over=1", body: 2 }],
    ["DELETE", "show/effects/dust"],
    ["POST", "show/clear"],
    ["PUT", "show", SCENE],
  ]) {
    await call(server, method, path, body);
    const { tick, hash } = await call(server, "POST", "show/step", { ticks: 37 });
    liveHashes.set(tick, hash);
  }
  await recorder.reached((await stepToWholeSecond(server, "show")).tick);
  const { status, stdout, stderr } = await recorder.stop();
  assert.deepEqual([status, stderr], [0, ""]);
  assert.deepEqual([JSON.parse(stdout).edits, JSON.parse(stdout).assets], [12, 1]);
});

after(() => {
  for (const child of recorders) child.kill("SIGKILL");
  killServers();
});

test("a replay has the live server's hash after every kind of edit, compiled or not", () => {
  const first = lines(show)[1].tick;
  const compiled = join(folder, "show.cbor");
  assert.equal(mote(["compile", show, "--out", compiled]).status, 0);
  // An edit at a tick is applied when the replay reaches it, so one that adds or removes particles changes that tick's hash.
  const isAbrupt = (line) =>
    line.edit?.some((step) => step.restart || step.clear || step.remove === "/effects/dust" || step.set === "");
  const changed = new Set(
    lines(show)
      .filter(isAbrupt)
      .map((line) => line.tick),
  );
  const compared = [...liveHashes].filter(([tick]) => !changed.has(tick));
  assert.ok(compared.length >= 8);
  for (const [tick, hash] of compared) {
    for (const file of [show, compiled]) {
      const replayed = moteJson(["simulate", file, "--ticks", String(tick - first)]);
      assert.deepEqual([replayed.tick, replayed.hash], [tick, hash]);
    }
  }
  assert.equal(moteJson(["simulate", show]).hash_checks, lines(show).filter((line) => line.hash).length);
  assert.deepEqual(Buffer.from(decode(readFileSync(compiled)).assets[TEXTURE]), PNG);
});

test("edits are written by name, with values as a document spells them", () => {
  const [, opening] = lines(show);
  assert.deepEqual(opening.scene.effects.jet.systems, SCENE.effects.jet.systems);
  assert.deepEqual(opening.scene.effects.jet.position, [2, 1, 0]);
  assert.deepEqual(lines(show).find((line) => line.edit).edit, [
    { set: "/effects/jet/systems/water/operators/air/rate", types: ["drag"], value: 1.1, over: 0.7 },
  ]);
});

test("a compiled scene simulates as its source does", () => {
  const compiled = join(folder, "village.cbor");
  assert.deepEqual(mote(["compile", "village", "--out", compiled]), { status: 0, stdout: "", stderr: "" });
  assert.deepEqual(
    moteJson(["simulate", compiled, "--ticks", "20"]),
    moteJson(["simulate", "village", "--ticks", "20"]),
  );
  assertOneLine(
    mote(["simulate", save("cut.cbor", readFileSync(compiled).subarray(0, 99)), "--ticks", "1"]),
    /damaged/,
  );
  assertOneLine(mote(["compile", "flame", "--out", join(folder, "no", "such")]), /cannot write/);
  assert.equal(mote(["compile", show, "--out", show]).status, 2);
});

test("a scene file's assets go into its compiled form, and to the server that plays it", async () => {
  const scene = save("My scene.json", JSON.stringify(SCENE));
  const assets = dirname(save("any name.png", PNG));
  const compiled = join(folder, "scene.cbor");
  assert.match(mote(["compile", scene, "--out", compiled]).stderr, /left out; --assets/);
  assert.equal(mote(["compile", scene, "--out", compiled, "--assets", assets]).stderr, "");
  assert.deepEqual(Buffer.from(decode(readFileSync(compiled)).assets[TEXTURE]), PNG);
  const host = await startServer({ args: ["--play", scene, "--assets", assets] });
  assert.equal(await call(host, "GET", "My-scene/title"), SCENE.title);
  assert.deepEqual((await host.request("GET", `/v1/assets/${TEXTURE}`)).bytes, PNG);
  await host.stop();
});

test("a recording has an asset that a cue had replaced when it began, since the next round puts that back", async () => {
  const swap = { at: 0.1, method: "PUT", path: "/effects/jet/systems/water/look/texture", body: "square" };
  await call(server, "PUT", "swap", { loop: 600, effects: { jet: SCENE.effects.jet }, cues: { swap } });
  await call(server, "POST", "swap/step", { ticks: 30 });
  const file = join(folder, "swap.mote");
  assert.equal(mote(["record", `${server.url}/s/swap#token=${TOKEN}`, "--seconds", "0", "--out", file]).status, 0);
  assert.equal(lines(file)[1].scene.effects.jet.systems.water.look.texture, "square");
  assert.equal(lines(file).find((line) => line.asset)?.asset, TEXTURE);
});

test("the browser's engine plays a recording to the live hashes, forward and back", async () => {
  const { exports } = (await WebAssembly.instantiate(readFileSync("build/wasm/replica.wasm"))).instance;
  const compiled = mote(["compile", show, "--out", "-"], { encoding: "buffer" }).stdout;
  const at = exports.mote_allocate(compiled.length);
  new Uint8Array(exports.memory.buffer).set(compiled, at);
  const playback = exports.mote_playback_create(at, compiled.length);
  const first = lines(show)[1].tick;
  assert.equal(exports.mote_js_playback_length(playback), lines(show).at(-1).tick - first);
  const edited = new Set(lines(show).map((line) => line.edit && line.tick));
  const hashes = lines(show).filter((line) => line.hash && !edited.has(line.tick));
  for (const { tick, hash } of [...hashes, ...hashes.toReversed()]) {
    assert.ok(exports.mote_js_playback_advance(playback, tick - first, 10000));
    assert.equal(BigInt.asUintN(64, exports.mote_js_playback_hash(playback)), BigInt(`0x${hash}`));
  }
});

test("ten unedited minutes take under 50 KB", async () => {
  await call(server, "PUT", "calm", { effects: { drip: { systems: { s: { emitters: { e: { rate: 5 } } } } } } });
  await call(server, "POST", "calm/pause");
  const file = join(folder, "calm.mote");
  const recorder = await record(server, "calm", file);
  for (let minute = 0; minute < 11; minute++) await call(server, "POST", "calm/step", { ticks: 3600 });
  await recorder.reached(36000 + lines(file)[1].tick);
  await recorder.stop();
  // The rest of the allowance is for the opening, which is 25 KB for the village.
  assert.ok(readFileSync(file).length < 10000, `${readFileSync(file).length} bytes`);
  assert.ok(moteJson(["simulate", file]).hash_checks > 120);
});

test("a recording goes on across a restart, and plays up to the point where its recorder was killed", async () => {
  let host = await startServer({ token: TOKEN });
  await call(host, "PUT", "jet", { effects: { jet: { systems: { s: { emitters: { e: { rate: 60 } } } } } } });
  const file = join(folder, "crash.mote");
  const recorder = await record(host, "jet", file);
  await recorder.reached((await call(host, "POST", "jet/step", { ticks: 120 })).tick - 59);
  await host.stop();
  host = await startServer({ token: TOKEN, data: host.data, port: host.port });
  await until(() => lines(file).filter((line) => line.scene).length === 2, "the second epoch");
  await call(host, "POST", "jet/step", { ticks: 60 });
  const last = await stepToWholeSecond(host, "jet");
  await until(() => lines(file).at(-1).hash === last.hash, "the last hash");
  await recorder.stop("SIGKILL");
  await host.stop();
  const { status, stdout, stderr } = mote(["simulate", file]);
  assert.deepEqual([status, JSON.parse(stdout).hash], [0, last.hash]);
  assert.match(stderr, /crash.mote: the recording is cut off after [\d.]+ s\n$/);
});

test("a recording cut anywhere after its opening plays its whole lines", () => {
  const text = readFileSync(show);
  const opening = text.indexOf("\n", text.indexOf('"state"'));
  for (let size = opening + 1; size < text.length - 2; size += 211) {
    const whole = text
      .subarray(0, size + 1)
      .toString()
      .split("\n")
      .slice(0, -1)
      .map(JSON.parse);
    const { status, stdout, stderr } = mote(["simulate", "-"], { input: text.subarray(0, size) });
    assert.deepEqual([status, JSON.parse(stdout).tick], [0, whole.findLast((line) => line.tick).tick]);
    assert.match(stderr, /cut off/);
  }
  assertOneLine(mote(["simulate", "-"], { input: text.subarray(0, opening - 9) }), /ends before its first scene/);
});

test("a recording reads the same after an editor saved it, and damage is named with its line", () => {
  const text = readFileSync(show, "utf8");
  const simulate = (input) => mote(["simulate", "-"], { input });
  assert.deepEqual(simulate(`\uFEFF${text.replaceAll("\n", " \r\n\r\n")}`), simulate(text));
  for (const [from, to, cause] of [
    ['"recording":1', '"recording":2', /line 1: .*format 2.*upgrade/],
    [/("state":".{40})./, "$1!", /line 2: the opening state is damaged/],
    [/("state":".{40}).{4}/, "$1AAAA", /line 2: the opening state is damaged/],
    ['"bytes":"iVBO', '"bytes":"iVBP', /line \d+: an asset is damaged/],
    ['"value":1.1,', '"value":1.1 ', /line \d+, column \d+: /],
    ['"value":1.1,', '"value":"fast",', /line \d+: "rate" cannot hold/],
    ['"value":1.1,', '"value":9,', /differs from the recorded hash/],
    ["air/rate", "air/rote", /line \d+: unknown path/],
    [/"tick":\d+,"end"/, '"tick":1,"end"', /tick 1 cannot follow/],
    [/"tick":\d+,"end"/, '"tick":99999999999,"end"', /cannot follow/],
  ]) {
    assert.notEqual(text.replace(from, to), text);
    assertOneLine(simulate(text.replace(from, to)), cause);
  }
});

test("the recordings of earlier releases open, and one of another engine says so", () => {
  const fixtures = readdirSync("tests/e2e/fixtures").filter((name) => name.endsWith(".mote"));
  assert.ok(fixtures.length > 0);
  const engine = Number(/engine (\d+)/.exec(mote(["--version"]).stdout)[1]);
  for (const name of fixtures) {
    const file = join("tests/e2e/fixtures", name);
    const [heading, opening] = lines(file);
    const length = lines(file).at(-1).tick - opening.tick;
    const played = moteJson(["simulate", file]);
    assert.equal(played.length, length);
    assert.equal(played.hash_checks > 0, heading.engine === engine);

    const input = readFileSync(file, "utf8")
      .replace(/"engine":\d+/, '"engine":0')
      .replace('"rate"', '"gone":1,"rate"');
    const { status, stdout, stderr } = mote(["simulate", "-"], { input });
    assert.deepEqual([status, JSON.parse(stdout).length], [0, length]);
    assert.match(stderr, /recorded with engine version 0 and played with \d+, so it is alike but not identical\n$/);
    assert.ok(Math.abs(JSON.parse(stdout).particles / played.particles - 1) < 0.25);
  }
});

test("a served recording has the live hashes and its assets, and late joiners follow it as it starts over", async () => {
  const host = await startServer({ token: TOKEN, args: ["--play", show, "--play", "fire=flame"] });
  const paused = await call(host, "POST", "show/pause");
  const expected = lines(show).findLast((line) => line.hash);
  if (paused.tick < expected.tick)
    assert.equal((await call(host, "POST", "show/step", { ticks: expected.tick - paused.tick })).hash, expected.hash);
  assert.equal(await call(host, "GET", "show/title"), SCENE.title);
  assert.deepEqual((await host.request("GET", `/v1/assets/${TEXTURE}`)).bytes, PNG);
  assert.ok((await call(host, "GET", "fire/effects/flame")).systems);

  const again = join(folder, "again.mote");
  const recorder = await record(host, "show", again);
  await call(host, "POST", "show/speed", { speed: 4 });
  await call(host, "POST", "show/resume");
  await until(() => lines(again).filter((line) => line.scene).length > 2, "a whole run");
  await recorder.stop();
  assert.ok(lines(again).some((line) => line.tick === expected.tick && line.hash === expected.hash));
  assert.ok(moteJson(["simulate", again]).hash_checks > 0);
  await host.stop();

  const restarted = await startServer({ data: host.data });
  assert.equal((await restarted.request("GET", "/v1/scenes/show")).status, 404);
  await restarted.stop();
  assertOneLine(mote(["serve", "--listen", "127.0.0.1:0", "--data", host.data, "--play", "village"]), /NAME=FILE/);
});

test("no server, a wrong token, no such scene and a file in the way each give one line, and lose nothing", async () => {
  const gone = await startServer();
  await gone.stop();
  const file = join(folder, "never.mote");
  const attempt = (url, ...more) => mote(["record", url, "--seconds", "0", "--out", ...more]);
  assertOneLine(attempt(`${gone.url}/s/village`, file), /cannot connect to .*is a server listening/);
  assertOneLine(attempt(`${server.url}/s/show`, file, "--token", "wrong"), /401: it needs a valid token/);
  assertOneLine(attempt(`${server.url}/s/nothing`, file, "--token", TOKEN), /404: it has no such scene/);
  assertOneLine(attempt("village", file), /must look like/);
  assert.ok(!existsSync(file));
  const precious = save("precious", "keep");
  assertOneLine(attempt(`${server.url}/s/show`, precious, "--token", TOKEN), /File exists; --force/);
  assert.equal(readFileSync(precious, "utf8"), "keep");
  assert.equal(attempt(`${server.url}/s/show`, precious, "--token", TOKEN, "--force").status, 0);
  assertOneLine(attempt(`${server.url}/s/show`, "/dev/full", "--token", TOKEN, "--force"), /No space left/);
});
