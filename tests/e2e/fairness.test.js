// Heavy scenes beside light ones. These check what happens before what; tests/bench/fairness.js measures how soon.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createScene, expect } from "./support/api.js";
import { flame, followTicks, prewarmingLiquid } from "./support/neighbours.js";
import { killServers, startServer, until } from "./support/server.js";
import { spray } from "./support/stream.js";

after(killServers);

const HEAVY = ["a", "b", "c", "d"];
// The longest prewarming that the budget allows, in a tank far too small, which makes each tick dearer.
const heavy = prewarmingLiquid(2000, 3);
heavy.effects.tank.systems.water.emitters.fill.bursts.all.count = 23_000;
const serve = (threads) => startServer({ args: ["--quiet", "--threads", String(threads), "--sleep-after", "600"] });
const ask = (server, method, path) => expect(200, server.request(method, `/v1/scenes/${path}`));

async function hashAtTick(server, name, document, tick) {
  await createScene(server, name, document);
  const paused = await ask(server, "POST", `${name}/pause`);
  return (await ask(server, "POST", `${name}/step?ticks=${tick - paused.tick}`)).hash;
}

test("a flame starts and runs beside four prewarming liquids, and shutting down does not wait for them", async () => {
  const server = await serve(1);
  for (const name of HEAVY) await createScene(server, name, heavy);
  const joiners = await Promise.all(HEAVY.map((name) => server.connect(name)));
  const pause = server.request("POST", "/v1/scenes/a/pause");
  await createScene(server, "flame", flame);
  const viewer = await followTicks(server, "flame");
  await until(() => viewer.lateness.length >= 30);
  assert.ok(joiners.every(({ frames }) => frames.length === 0));
  await server.stop();
  assert.equal((await pause).status, 503);
});

test("overloaded scenes and a flame all advance on one thread", async () => {
  const server = await serve(1);
  const operators = { curl: { type: "curl_noise", strength: 6, wavelength: 2 } };
  for (const name of HEAVY) await createScene(server, name, spray(200_000, { operators, life: 0.1 }));
  await createScene(server, "flame", flame);
  const viewers = await Promise.all([...HEAVY, "flame"].map((name) => followTicks(server, name)));
  await until(() => viewers.every(({ lateness }) => lateness.length >= 6));
  await server.stop();
});

test("scenes give their stats while they prewarm", async () => {
  const server = await serve(1);
  for (const name of HEAVY) await createScene(server, name, heavy);
  for (let round = 0; round < 2; round++) {
    for (const stats of await Promise.all(HEAVY.map((name) => ask(server, "GET", `${name}/stats`))))
      assert.deepEqual([stats.preparing, stats.tick, stats.particles], [true, 0, 23_000]);
  }
  await createScene(server, "flame", flame);
  assert.equal((await ask(server, "GET", "flame/stats")).preparing, false);
  await server.stop();
});

test("deleting a scene ends its prewarming, and answers those who wait for it", async () => {
  const server = await serve(1);
  await createScene(server, "tank", heavy);
  const client = await server.connect("tank");
  const pause = server.request("POST", "/v1/scenes/tank/pause");
  await createScene(server, "flame", flame);
  await ask(server, "GET", "flame/stats");
  await expect(204, server.request("DELETE", "/v1/scenes/tank"));
  assert.equal((await pause).status, 404);
  assert.equal((await client.closed).reason, "the scene was deleted");
  await server.stop();
});

test("a scene that runs in slices among others ends with the same particles as alone", async () => {
  const liquid = prewarmingLiquid(1500, 0.5);
  const hashes = [];
  for (const neighbours of [[], ["a", "b"]]) {
    const server = await serve(2);
    for (const name of neighbours) await createScene(server, name, heavy);
    hashes.push(await hashAtTick(server, "tank", liquid, 120));
    await server.stop();
  }
  assert.match(hashes[0], /^[0-9a-f]{16}$/);
  assert.equal(hashes[1], hashes[0]);
});
