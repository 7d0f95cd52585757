// Real servers: two threads against two processes, and many small scenes against one large one.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, metrics } from "../e2e/support/api.js";
import { startServer } from "../e2e/support/server.js";
import { printTable, printTargets } from "./figures.js";
import { gatherAudience, growthOver, ownBytes, threadTimes } from "./network/probes.js";
import { ROUNDS } from "./race.js";
import { curlNoise, fountain } from "./scenes.js";

const FILL_TICKS = 160;
const serve = (threads) =>
  startServer({ args: ["--quiet", "--max-rate", "1000000", "--sleep-after", "600", "--threads", String(threads)] });

/** Creates the scenes s0, s1 and so on, and returns a function that makes one request below each. */
async function createScenes(server, count, scene) {
  const ask = (method, path, body) => async (_, i) => {
    const reply = await server.request(method, `/v1/scenes/s${i}${path}`, body);
    assert.ok(reply.status < 300, reply.text);
    return reply.body;
  };
  for (let i = 0; i < count; i++) await ask("PUT", "", scene)(undefined, i);
  return (method, path) => Promise.all(Array.from({ length: count }, ask(method, path)));
}

/** A server whose scenes are all paused at one tick. `step` runs them flat out, and gives their hashes. */
async function pausedServer(threads, count, scene) {
  const server = await serve(threads);
  const askAll = await createScenes(server, count, scene);
  const paused = await askAll("POST", "/pause");
  const level = ({ tick }, i) => expect(200, server.request("POST", `/v1/scenes/s${i}/step?ticks=${600 - tick}`));
  await Promise.all(paused.map(level));
  const step = async (ticks) => (await askAll("POST", `/step?ticks=${ticks}`)).map(({ hash }) => hash);
  return { step, stop: () => server.stop() };
}

async function speedUps(count, scene, ticks) {
  const servers = [];
  for (const threads of [2, 1, 1]) servers.push(await pausedServer(threads, count, scene));
  const [both, first, second] = servers;
  const best = { alone: Infinity, processes: Infinity, threads: Infinity };
  async function time(name, work) {
    const began = performance.now();
    const hashes = await work();
    best[name] = Math.min(best[name], performance.now() - began);
    return hashes;
  }
  for (let i = 0; i < ROUNDS; i++) {
    const hashes = await time("alone", () => first.step(ticks));
    assert.ok(hashes.every(Boolean));
    assert.deepEqual(await time("threads", () => both.step(ticks)), hashes);
    await time("processes", () => Promise.all([first.step(ticks), second.step(ticks)]));
    await time("threads", () => both.step(ticks));
  }
  for (const server of servers) await server.stop();
  const [processes, threads] = [(2 * best.alone) / best.processes, best.alone / best.threads];
  return [processes, threads, (100 * threads) / processes];
}

/** Milliseconds of CPU for a tick of every scene: the pool's while watched, and the loop's before and after that. */
async function watchedScenes(count, live) {
  const server = await serve(2);
  const { pid } = server.process;
  const empty = ownBytes(pid);
  await createScenes(server, count, fountain(live));
  await sleep((FILL_TICKS * 1000) / 60);
  async function measure() {
    const grown = await growthOver(2, async () => ({ ...(await metrics(server)), ...threadTimes(pid) }));
    return [grown.first, grown.others].map((ns) => (ns * count) / grown.mote_ticks_total / 1e6);
  }
  const [scheduling] = await measure();
  const audience = await gatherAudience(server.port, count, { scenes: count });
  await sleep(500);
  const [loop, pool] = await measure();
  const megabytes = (ownBytes(pid) - empty) / 1e6;
  await audience.stop();
  await server.stop();
  return { pool, scheduling, loop, megabytes, cost: pool + scheduling };
}

const [many, heavy] = [await speedUps(20, fountain(10_000), 600), await speedUps(1, curlNoise(100_000), 120)];
printTable(
  ["Speed-up", "Two processes", "Two threads", "Threads over processes, %"],
  [
    ["20 fountains of 10,000", ...many],
    ["One scene of 100,000 in curl noise", ...heavy],
  ],
);

const [one, hundred, thousand] = [
  await watchedScenes(1, 1e6),
  await watchedScenes(100, 1000),
  await watchedScenes(1000, 1000),
];
const row = (name, { pool, scheduling, loop, megabytes }) => [name, pool, scheduling, loop, megabytes];
printTable(
  ["Watched scenes, ms of CPU a tick", "Simulating", "Scheduling", "Scheduling and network", "Memory, MB"],
  [row("1 of a million", one), row("100 of 1,000", hundred), row("1,000 of 1,000", thousand)],
);
printTargets([
  ["Two threads on many scenes, % of two processes' speed-up", many[2], "at least", 85],
  ["Two threads on one scene, % of two processes' speed-up", heavy[2], "at least", 75],
  ["Ten times the scenes: growth in time", thousand.cost / hundred.cost, "at most", 12],
  ["Ten times the scenes: growth in memory", thousand.megabytes / hundred.megabytes, "at most", 12],
]);
