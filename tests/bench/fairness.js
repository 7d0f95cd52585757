// A flame beside heavy scenes: how late its ticks are, and how evenly the heavy ones share what is left.
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, expect } from "../e2e/support/api.js";
import { flame, followTicks, prewarmingLiquid } from "../e2e/support/neighbours.js";
import { startServer, until } from "../e2e/support/server.js";
import { printTable, printTargets } from "./figures.js";
import { turbulence } from "./scenes.js";

const SECONDS = 15;
const HEAVY = ["a", "b", "c", "d"];

/** Makes the scene anew whenever its prewarming ends, which is when a viewer is first sent something. */
async function keepPrewarming(server, name, measuring) {
  while (!measuring.isOver) {
    await createScene(server, name, prewarmingLiquid(23_000, 3));
    const joiner = await server.connect(name);
    await until(() => joiner.frames.length > 0 || measuring.isOver, "prewarming", 120);
    await expect(204, server.request("DELETE", `/v1/scenes/${name}`));
  }
}

/** Each load calls `measure` once it is under way, and may return more targets. */
async function prewarmingLiquids(server, measure) {
  const measuring = { isOver: false };
  const loads = HEAVY.map((name) => keepPrewarming(server, name, measuring));
  await measure();
  measuring.isOver = true;
  await Promise.all(loads);
  return [];
}

async function overloadedMillions(server, measure) {
  const stats = () => Promise.all(HEAVY.map((name) => expect(200, server.request("GET", `/v1/scenes/${name}/stats`))));
  // At four times their speed, so that no machine keeps up.
  for (const name of HEAVY) {
    const ask = await createScene(server, name, turbulence(1_000_000));
    await expect(200, ask("POST", "/speed", { speed: 4 }));
  }
  const isOverloaded = ({ pace, particles }) => pace < 1 && particles > 950_000;
  await until(async () => (await stats()).every(isOverloaded), "overload", 120);
  const before = await stats();
  await measure();
  const ticks = (await stats()).map(({ tick }, i) => tick - before[i].tick);
  const evenness = (100 * Math.min(...ticks)) / Math.max(...ticks);
  return [["The slowest of those four: % of the fastest's ticks", evenness, "at least", 75]];
}

async function besideFlame(name, load) {
  const server = await startServer({ args: ["--quiet", "--threads", "2", "--sleep-after", "600"] });
  await createScene(server, "flame", flame);
  const viewer = await followTicks(server, "flame");
  let lateness;
  const targets = await load(server, async () => {
    const first = viewer.lateness.length;
    await sleep(SECONDS * 1000);
    lateness = viewer.lateness.slice(first).sort((a, b) => a - b);
  });
  await viewer.close();
  await server.stop();

  // A tick that never came is late too.
  const onTime = (100 * lateness.filter((ms) => ms < 20).length) / Math.max(lateness.length, SECONDS * 60);
  const at = (share) => lateness[Math.floor(share * (lateness.length - 1))];
  return {
    row: [name, lateness.length / SECONDS, at(0.5), at(0.99), at(1)],
    targets: [[`A flame beside ${name}: ticks under 20 ms late, %`, onTime, "at least", 99], ...targets],
  };
}

const results = [
  await besideFlame("four prewarming liquids", prewarmingLiquids),
  await besideFlame("four overloaded millions", overloadedMillions),
];
printTable(
  ["A flame beside", "Ticks a second", "Median ms late", "99th percentile", "Worst"],
  results.map(({ row }) => row),
);
printTargets(results.flatMap(({ targets }) => targets));
