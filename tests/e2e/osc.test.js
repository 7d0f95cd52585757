import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { after, before, test } from "node:test";
import { createScene, effect, expect, metrics, RATE, scene } from "./support/api.js";
import { mote } from "./support/command.js";
import { startServer, until } from "./support/server.js";

let server;
let port;
const sockets = [];

before(async () => {
  const scenes = ["show", "sweep", "bundles", "bad"].flatMap((name) => ["--osc-scene", name]);
  server = await startServer({
    token: "secret",
    args: ["--osc", "127.0.0.1:0", "--osc-sender", "127.0.0.1", ...scenes],
  });
  port = Number((await until(() => /OSC on UDP port (\d+)/.exec(server.log())))[1]);
});
after(() => {
  for (const socket of sockets) socket.close();
  return server.stop();
});

const oscsend = (address, ...rest) => execFileSync("oscsend", ["127.0.0.1", port, `/v1/scenes/${address}`, ...rest]);
/** liblo's own encoding of a message. */
const message = (address, ...rest) => execFileSync("oscsend", ["-", `/v1/scenes/${address}`, ...rest]);
const counted = async (name) => (await metrics(server))[`mote_osc_${name}_total`];
const becomes = (at, path, value) =>
  until(async () => JSON.stringify((await at("GET", path)).body) === JSON.stringify(value), `${path} to change`);

function bundle(parts, milliseconds) {
  const head = Buffer.from("#bundle\0\0\0\0\0\0\0\0\x01", "latin1");
  if (milliseconds) head.writeBigUInt64BE(((BigInt(milliseconds) + 2_208_988_800_000n) << 32n) / 1000n, 8);
  const sized = parts.flatMap((part) => [Buffer.from([0, 0, part.length >> 8, part.length & 255]), part]);
  return Buffer.concat([head, ...sized]);
}

async function sender(address = "127.0.0.1") {
  const socket = createSocket("udp4");
  sockets.push(socket);
  await new Promise((done) => socket.bind(0, address, done));
  return (bytes) => new Promise((done) => socket.send(bytes, port, "127.0.0.1", done));
}

test("oscsend fires effects and sets fields, and a button's release does nothing", async () => {
  const at = await createScene(server, "show", scene({ life: 100 }));
  await at("POST", "/pause");
  oscsend("show/effects/jet/burst", "f", "0");
  oscsend("show/effects?preset=flame", "f", "0");
  oscsend("show/effects/jet/burst", "i", "25");
  oscsend("show/effects/jet/position", "fff", "1", "2.5", "0.1");
  await becomes(at, "/effects/jet/position", [1, 2.5, 0.1]);
  const stepped = await expect(200, at("POST", "/step"));
  assert.deepEqual([stepped.particles, stepped.one_shots], [25, 0]);

  oscsend("show/effects?preset=flame", "f", "1");
  oscsend("show/effects", "sfff", "smoke", "0", "0", "0");
  oscsend("show/effects/jet/stop");
  oscsend("show/effects/jet/tint", "fff", "1", "0.5", "0");
  await becomes(at, "/effects/jet/tint", "#ff8000");
  assert.equal((await at("GET", "/effects/jet/playing")).body, false);
  assert.equal((await at("GET", "/stats")).body.one_shots, 2);
  assert.equal(await counted("refused"), 0);
});

test("a sweep moves a parameter with no jumps", async () => {
  const jet = effect({ per_meter: 100, speed: 0, life: 100 });
  const at = await createScene(server, "sweep", { effects: { jet } });
  await at("POST", "/pause");
  // A jump gives no births, so the count shows that the whole metre was travelled.
  for (let step = 1; step <= 10; step++) {
    oscsend("sweep/effects/jet/position/0", "f", String(step / 10));
    await becomes(at, "/effects/jet/position/0", step / 10);
    await at("POST", "/step");
  }
  const midway = (await at("GET", "/stats")).body.particles;
  // Each tick covers a third of what is left, so the emitter trails the fader by up to two steps.
  assert.ok(Math.abs(midway - (100 - 20 * (1 - (2 / 3) ** 10))) <= 1, `${midway} particles`);
  assert.ok(Math.abs((await at("POST", "/step?ticks=3")).body.particles - 100) <= 1);
});

test("bundles nest, apply in order and wait for their time", async () => {
  const at = await createScene(server, "bundles");
  const send = await sender();
  const rate = (value) => message(`bundles${RATE}`, "i", String(value));
  const [later, rest] = [rate(4), [rate(1), bundle([rate(2), message("bundles/title", "s", "Tonight")])]];
  const due = Date.now() + 700;
  await send(bundle([bundle([later], due), ...rest]));
  await becomes(at, RATE, 4);
  assert.ok(Date.now() >= due - 20);
  assert.equal((await at("GET", "/title")).body, "Tonight");
});

test("bad messages, other senders and other scenes change nothing, and fill no log", async () => {
  const at = await createScene(server, "bad");
  const closed = await createScene(server, "closed");
  const [send, stranger] = [await sender(), await sender("127.0.0.2")];
  const good = message(`bad${RATE}`, "f", "7");
  const whole = bundle([good, good]);
  const cuts = [...good.keys()].map((size) => good.subarray(0, size));
  const bad = [
    ...cuts,
    whole.subarray(0, whole.length - 4),
    message(`closed${RATE}`, "f", "7"),
    message(`bad${RATE}`, "f", "-1"),
    message(`bad${RATE}`, "f", "nan"),
    message(`bad${RATE}`),
    message("bad/effects/jet/intensty\nforged", "f", "1"),
    message("bad/links", "s", "edit"),
    message("bad", "s", "x"),
  ];
  const [refused, lines, began] = [await counted("refused"), server.log().split("refused:").length, Date.now()];
  await stranger(good);
  for (const [index, bytes] of bad.entries()) {
    await send(bytes);
    if (index % 16 === 0) await counted("packets");
  }
  await until(async () => (await counted("refused")) === refused + bad.length + 1, "every refusal");
  assert.deepEqual([(await at("GET", RATE)).body, (await closed("GET", RATE)).body], [60, 60]);
  await until(() => /127\.0\.0\.2 OSC packet refused: .*--osc-sender/.test(server.log()));
  assert.ok(server.log().split("refused:").length - lines <= 1 + (Date.now() - began) / 1000);
  assert.doesNotMatch(server.log(), /^forged/m);
});

test("with a token, OSC needs its scenes named", () => {
  const run = mote(["serve", "--listen", "127.0.0.1:0", "--token", "secret", "--osc", "127.0.0.1:0"]);
  assert.equal(run.status, 2);
  assert.match(run.stderr, /--osc-scene/);
});
