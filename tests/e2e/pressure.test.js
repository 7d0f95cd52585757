// Clients that ask too much, send too little or stop reading. Others are served all the while.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { createScene, expect, metrics, RATE, scene } from "./support/api.js";
import { churn } from "./support/churn.js";
import { excesses, spell } from "./support/excesses.js";
import { startUnluckyServer } from "./support/mishaps.js";
import { killServers, startServer, until } from "./support/server.js";
import { followSnapshots, mebibytes, stallViewers } from "./support/stalled.js";
import { FRAME, rawConnection, received, spray } from "./support/stream.js";

after(killServers);

const times = (count, make) => Promise.all(Array.from({ length: count }, make));
const HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";

/** Checks that a viewer of the scene "s" still has its first stream, and is sent a new edit. */
async function assertServed(viewer) {
  const edits = received(viewer, FRAME.EDIT).length;
  await expect(200, viewer.request("PUT", `/v1/scenes/s${RATE}`, 61 + edits));
  await until(() => received(viewer, FRAME.EDIT).length > edits);
  assert.equal(received(viewer, FRAME.HELLO).length, 1);
}

async function watched(server) {
  await createScene(server, "s");
  const viewer = await server.connect("s");
  await until(() => received(viewer, FRAME.SEEK).length);
  return viewer;
}

test("input past each limit is refused under a cap of 256 MiB, and nothing is kept", async () => {
  const server = await startServer({ args: ["--threads", "1"], wrapper: ["prlimit", `--data=${256 << 20}`] });
  await createScene(server, "small");
  for (const excess of excesses) {
    const connection = await rawConnection(server.port);
    connection.socket.write(spell(excess));
    const [{ status, text }] = await connection.replies(1);
    assert.equal(status, excess.status, `${excess.what}: ${text}`);
    assert.match(JSON.parse(text).detail, /than|most|budget|expected|cycle|POST takes/, excess.what);
    connection.socket.destroy();
  }
  await expect(404, server.request("GET", "/v1/scenes/excess"));
  await server.stop();
});

test("half-sent requests hold up nobody, and are timed out", async () => {
  const server = await startUnluckyServer();
  const viewer = await watched(server);
  const head = "PUT /v1/scenes/s/seed HTTP/1.1\r\nHost: localhost\r\n";
  const halves = [
    "",
    "PU",
    head,
    `${head}Content-Length: 1000000\r\n\r\n7`,
    `${head}Transfer-Encoding: chunked\r\n\r\n1\r\n7`,
  ];
  const before = mebibytes(server);
  const connections = await times(200, async (_, i) => {
    const connection = await rawConnection(server.port);
    await new Promise((sent) => connection.socket.write(halves[i % halves.length], sent));
    return connection;
  });
  await until(async () => (await metrics(server)).mote_connections > 200);
  await assertServed(viewer);
  assert.ok(mebibytes(server) - before < 16, "a declared length takes no memory");
  server.mishaps.steadyShift = 31;
  for (const [i, connection] of connections.entries()) {
    if (halves[i % halves.length]) assert.equal((await connection.replies(1))[0].status, 408);
    await connection.closed;
  }
  assert.deepEqual((await viewer.request("GET", "/v1/scenes/s")).body.seed, undefined);
  await server.stop();
});

test("pipelined requests whose answers go unread stop being read", async () => {
  const server = await startServer({ args: ["--quiet"] });
  const viewer = await watched(server);
  const { bytes } = await server.request("GET", "/v1/presets/village");
  const [before, count] = [mebibytes(server), 20000];
  const { socket } = await rawConnection(server.port);
  socket.pause().write("GET /v1/presets/village HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(count));
  const answered = async () => (await metrics(server))['mote_requests_total{status="200"}'];
  await until(async () => (await answered()) + 1 === (await answered()));
  assert.ok((await answered()) < count / 2 && (count * bytes.length) / 2 ** 20 > 64);
  assert.ok(mebibytes(server) - before < 16);
  await assertServed(viewer);
  socket.destroy();
  await server.stop();
});

test("floods of tiny messages and of joins cost little memory and share their fresh starts", async () => {
  const server = await startServer({ args: ["--quiet"] });
  const viewer = await watched(server);
  const [before, began] = [mebibytes(server), performance.now()];
  const flooder = await server.connect("s");
  const askTime = Buffer.from([FRAME.ASK_TIME, 8, ...Array(8).fill(0)]);
  const tiny = [askTime, Buffer.from([FRAME.ASK_RESYNC, 1, 0]), Buffer.from([FRAME.ASK_TIER, 1, 2]), Buffer.alloc(0)];
  flooder.socket.pause();
  for (let i = 0; i < 10000; i++) i % 5 < 4 ? flooder.socket.send(tiny[i % 5]) : flooder.socket.ping();
  for (let round = 0; round < 4; round++) await times(50, async () => (await server.connect("s")).close());
  await assertServed(viewer);
  flooder.socket.resume();
  await expect(200, flooder.request("GET", "/v1/scenes/s/seed"));
  assert.ok(received(flooder, FRAME.HELLO).length <= 1 + (performance.now() - began) / 1000);
  assert.ok(mebibytes(server) - before < 16);
  await until(async () => (await metrics(server)).mote_viewers === 2);
  await server.stop();
});

test("with no descriptors left, viewers go on and newcomers wait their turn", async () => {
  const server = await startServer({ args: ["--quiet"], wrapper: ["prlimit", "--nofile=64"] });
  const viewer = await watched(server);
  const connections = await times(100, () => rawConnection(server.port));
  await until(() => readdirSync(`/proc/${server.process.pid}/fd`).length >= 64);
  await assertServed(viewer);
  const last = connections.pop();
  last.socket.write(HEALTH);
  for (const { socket } of connections) socket.destroy();
  assert.ok([200, 503].includes((await last.replies(1))[0].status));
  await until(async () => (await server.request("GET", "/healthz")).status === 200);
  await server.stop();
});

test("fifty stalled snapshot viewers share their memory, and a healthy one gets every snapshot", async () => {
  const server = await startServer({ args: ["--quiet", "--max-unsent", "262144"] });
  const at = await createScene(server, "s", spray(20000, { life: 0.1 }));
  await expect(200, at("POST", "/pause"));
  const healthy = await followSnapshots(server, "s");
  await until(() => healthy.starts);
  const before = mebibytes(server);
  const stalled = await stallViewers(server, "s", 50);
  let steps = 0;
  while ((await metrics(server))['mote_resyncs_total{reason="behind"}'] < 50) {
    await expect(200, at("POST", "/step", { ticks: 6 }));
    steps++;
    await until(() => healthy.snapshots >= steps);
  }
  assert.equal(healthy.starts, 1);
  assert.ok(mebibytes(server, "VmHWM") - before < 75);
  await Promise.all(stalled.map((viewer) => viewer.close()));
  await server.stop();
});

test("a scene that cannot keep up slows alone, says so, and recovers", async () => {
  const server = await startServer({ args: ["--threads", "1", "--max-work", "1000000000"] });
  const light = await createScene(server, "s", scene());
  const operators = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`n${i}`, { type: "curl_noise" }]));
  const heavy = await createScene(server, "heavy", {
    effects: { cloud: { systems: { dust: { emitters: { e: { rate: 0, life: 600 } }, operators } } } },
  });
  const viewer = await server.connect("heavy");
  await server.connect("s");
  await expect(200, heavy("POST", "/speed", { speed: 4 }));
  await expect(200, heavy("POST", "/effects/cloud/burst", { count: 200000 }));
  await until(() => /the scene heavy cannot keep up, and runs at \d+% of its speed/.test(server.log()));
  const stats = await expect(200, heavy("GET", "/stats"));
  assert.ok(stats.speed === 4 && stats.pace < 0.5, JSON.stringify(stats));
  const toldSpeed = () => {
    const { payload } = received(viewer, FRAME.CLOCK).at(-1);
    return Buffer.from(payload).readFloatLE(payload.length - 8);
  };
  await until(() => toldSpeed() < 2);
  await until(
    async () => (await light("GET", "/stats")).body.pace === 1 && (await metrics(server)).mote_scenes_slowed === 1,
  );
  await expect(200, heavy("POST", "/clear"));
  await until(async () => toldSpeed() === 4 && (await heavy("GET", "/stats")).body.pace === 1);
  await server.stop();
});

test("viewers, editors and scenes that come and go leave nothing behind", async () => {
  const server = await startServer({ args: ["--quiet"] });
  await createScene(server, "lasting");
  for (let round = 0; round < 3; round++) await churn(server, round);
  assert.deepEqual((await server.request("GET", "/v1/scenes")).body.scenes.length, 2);
  await server.stop();
});
