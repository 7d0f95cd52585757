// A join stays small: awake, after a sleep, and in a recording. tests/bench/joins.js does the same with a million.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { createScene, expect, metrics } from "./support/api.js";
import { mote, moteJson } from "./support/command.js";
import { HARD_JOINS, measureJoin } from "./support/joins.js";
import { killServers, startServer, until } from "./support/server.js";

const PARTICLES = 20000;
const SMALL = 10000;

after(killServers);

async function assertSmallJoin(server, name) {
  const { bytes, particles } = await measureJoin(server, name);
  assert.ok(bytes < SMALL && particles > PARTICLES * 0.9, `${bytes} bytes for ${particles} particles`);
}

for (const [name, sceneOf] of Object.entries(HARD_JOINS)) {
  test(`a join is small with ${name}: awake, after a sleep and from a recording`, async () => {
    const server = await startServer({ args: ["--sleep-after", "0.2"] });
    const at = await createScene(server, "s", sceneOf(PARTICLES));
    const stats = await expect(200, at("POST", "/step?ticks=1800"));
    assert.ok(stats.join.bytes < SMALL && stats.join.replay > 1 && stats.join.key_framed === 0);
    const { bytes } = await measureJoin(server, "s", { compressed: false });
    assert.ok(bytes > stats.join.bytes && bytes < stats.join.bytes + 200, `${bytes} for ${stats.join.bytes}`);

    await at("POST", "/resume");
    await until(async () => (await metrics(server)).mote_scenes_awake === 0, "sleep");
    await assertSmallJoin(server, "s");

    const file = join(server.data, "s.mote");
    assert.equal(mote(["record", `${server.url}/s/s`, "--seconds", "1", "--out", file]).status, 0);
    await server.stop();
    assert.ok(statSync(file).size < SMALL);
    assert.ok(moteJson(["simulate", file]).particles > PARTICLES * 0.9);
    const player = await startServer({ args: ["--play", `played=${file}`] });
    await assertSmallJoin(player, "played");
    await player.stop();
  });
}

test("stats count the particles of a liquid as a key frame", async () => {
  const server = await startServer();
  const emitters = { e: { rate: 600, life: 5 } };
  const systems = { water: { interaction: { type: "liquid" }, emitters } };
  const at = await createScene(server, "s", { effects: { pool: { systems } } });
  const stats = await expect(200, at("POST", "/step?ticks=60"));
  assert.deepEqual([stats.join.key_framed, stats.join.replay], [stats.particles, 0]);
  const { bytes } = await measureJoin(server, "s", { compressed: false });
  assert.ok(Math.abs(bytes / stats.join.bytes - 1) < 0.05, `${bytes} for ${stats.join.bytes}`);
  await server.stop();
});
