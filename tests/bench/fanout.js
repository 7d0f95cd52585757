// What a message and a viewer cost a server: Mote beside bare epoll, Bun and Node's ws. All on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, expect, metrics } from "../e2e/support/api.js";
import { startServer } from "../e2e/support/server.js";
import { printTable, printTargets } from "./figures.js";
import { gatherAudience, growthOver, ownBytes, threadTimes } from "./network/probes.js";
import { BUILD, ROUNDS } from "./race.js";
import { fountain } from "./scenes.js";

const ROUND_SECONDS = 0.5;
const FILL_MS = 2600;
const PEERS = {
  "Bare epoll": [`${BUILD}/tests/bench/network/epoll`],
  Bun: ["tests/bench/peers/node_modules/.bin/bun", "tests/bench/peers/bun.js"],
  "Node's ws": [process.execPath, "tests/bench/peers/ws.js"],
};

async function startMote(live) {
  const server = await startServer({ args: ["--quiet", "--max-rate", "1000000"] });
  return { ...server, at: await createScene(server, "s0", fountain(live)) };
}

async function startPeer([command, ...args], bytes) {
  const child = spawn(command, [...args, String(bytes)], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [port] = await once(child.stdout, "data");
  return { process: child, port: Number(String(port)), stop: () => child.kill() };
}

/** The median round's microseconds a message, and the messages' mean size. `busy` picks the threads that count. */
async function broadcast(server, viewers, mode, busy, settle) {
  const audience = await gatherAudience(server.port, viewers, { mode });
  await sleep(settle);
  const read = async () => ({ ...(await audience.round()), ns: busy(threadTimes(server.process.pid)) });
  const rounds = [];
  for (let i = 0; i < ROUNDS; i++) rounds.push(await growthOver(ROUND_SECONDS, read));
  const total = (key) => rounds.reduce((sum, round) => sum + round[key], 0);
  const costs = rounds.map(({ ns, messages }) => ns / messages / 1000).toSorted((a, b) => a - b);
  await audience.stop();
  await server.stop();
  return { microseconds: costs[ROUNDS >> 1], bytes: Math.round(total("bytes") / total("messages")) };
}

/** The peers send messages of the size that Mote's turn out to have. */
async function compare(viewers, mode, live) {
  const costs = { Mote: await broadcast(await startMote(live), viewers, mode, ({ first }) => first, FILL_MS) };
  for (const [name, command] of Object.entries(PEERS)) {
    const peer = await startPeer(command, costs.Mote.bytes);
    costs[name] = await broadcast(peer, viewers, mode, ({ first, others }) => first + others, 500);
  }
  return costs;
}

async function crowd(viewers) {
  const server = await startMote(10_000);
  const { pid } = server.process;
  await expect(200, server.at("POST", "/step?ticks=200"));
  const empty = ownBytes(pid);
  const audience = await gatherAudience(server.port, viewers);
  const bytes = (ownBytes(pid) - empty) / viewers;
  await expect(200, server.at("POST", "/resume"));
  await sleep(1000);
  const seconds = 5;
  const grown = await growthOver(seconds, async () => ({ ...(await metrics(server)), ...(await audience.round()) }));
  await audience.stop();
  await server.stop();
  const punctual = (100 * grown['mote_tick_lateness_seconds_bucket{le="0.004"}']) / grown.mote_ticks_total;
  return {
    bytes,
    punctual,
    cores: grown.process_cpu_seconds_total / seconds,
    rate: grown.messages / viewers / seconds,
  };
}

const [small, large] = [await compare(900, "seed", 1000), await compare(100, "snapshot", 135_000)];
const [few, many] = [await crowd(500), await crowd(5000)];

printTable(
  [
    "µs of CPU a message",
    `900 viewers, ${small.Mote.bytes} B`,
    `100 viewers, ${Math.round(large.Mote.bytes / 1000)} KB`,
  ],
  Object.keys(small).map((name) => [name, small[name].microseconds, large[name].microseconds]),
);
printTable(
  [
    "Seed viewers of one scene",
    "Bytes an idle viewer",
    "Messages a viewer a second",
    "Cores",
    "Ticks under 4 ms late, %",
  ],
  Object.entries({ 500: few, "5,000": many }).map(([name, run]) => [
    name,
    run.bytes,
    run.rate,
    run.cores,
    run.punctual,
  ]),
);
const overFloor = (costs) => costs.Mote.microseconds / costs["Bare epoll"].microseconds;
printTargets([
  ["CPU a small message, over bare epoll's", overFloor(small), "at most", 1.2],
  ["CPU a large message, over bare epoll's", overFloor(large), "at most", 1.2],
  ["Bytes an idle viewer", many.bytes, "at most", 8000],
  ["5,000 viewers: ticks under 4 ms late, %", many.punctual, "at least", 99],
  ["Ten times the viewers: growth in time", many.cores / few.cores, "at most", 12],
  ["Ten times the viewers: growth in memory", (10 * many.bytes) / few.bytes, "at most", 12],
]);
