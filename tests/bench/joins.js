// The size of a join to a million particles, with long lives and with a capacity that drops births.
import { createScene, expect, metrics } from "../e2e/support/api.js";
import { HARD_JOINS, measureJoin } from "../e2e/support/joins.js";
import { startServer, until } from "../e2e/support/server.js";
import { printTable, printTargets } from "./figures.js";

const PARTICLES = 1e6;
const options = { seconds: 3 };

const rows = [];
for (const [name, sceneOf] of Object.entries(HARD_JOINS)) {
  const server = await startServer({ args: ["--quiet", "--sleep-after", "0.5"] });
  const at = await createScene(server, "s", sceneOf(PARTICLES));
  const { join } = await expect(200, at("POST", "/step?ticks=2400"));
  const awake = await measureJoin(server, "s", options);
  await at("POST", "/resume");
  await until(async () => (await metrics(server)).mote_scenes_awake === 0, "sleep");
  const woken = await measureJoin(server, "s", options);
  await server.stop();
  rows.push([name, awake.particles, join.replay, awake.bytes, woken.bytes]);
}
printTable(["Joining with", "Particles", "Replayed, s", "Bytes", "Bytes after a sleep"], rows);
printTargets(
  rows.map(([name, , , ...sizes]) => [`Joining a million with ${name}, bytes`, Math.max(...sizes), "at most", 10000]),
);
