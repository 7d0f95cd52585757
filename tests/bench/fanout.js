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
const SETTLE_MS = 150;
const FILL_MS = 2600;
const PEERS = {
  "Bare epoll": [`${BUILD}/tests/bench/network/epoll`],
  Bun: ["tests/bench/peers/node_modules/.bin/bun", "tests/bench/peers/bun.js"],
  "Node's ws": [process.execPath, "tests/bench/peers/ws.js"],
};

async function startMote(live) {
  const server = await startServer({ args: ["--quiet", "--max-rate", "1000000"] });
  const at = await createScene(server, "s0", fountain(live));
  const run = (running) => expect(200, at("POST", running ? "/resume" : "/pause"));
  return { ...server, at, run, busy: ({ first }) => first };
}

async function startPeer([command, ...args], bytes) {
  const child = spawn(command, [...args, String(bytes)], { stdio: ["ignore", "pipe", "inherit"] });
  const stop = () => child.kill("SIGKILL");
  process.on("exit", stop);
  const [port] = await once(child.stdout, "data");
  const run = (running) => child.kill(running ? "SIGCONT" : "SIGSTOP");
  return { process: child, port: Number(String(port)), stop, run, busy: ({ first, others }) => first + others };
}

/** A server and its viewers. It sends only during a `round`, which gives microseconds and bytes a message. */
async function contestant(server, viewers, mode, warmUp) {
  const audience = await gatherAudience(server.port, viewers, { mode });
  await sleep(warmUp);
  await server.run(false);
  const read = async () => ({ ...(await audience.round()), ns: server.busy(threadTimes(server.process.pid)) });
  async function round() {
    await server.run(true);
    await sleep(SETTLE_MS);
    const { ns, bytes, messages } = await growthOver(ROUND_SECONDS, read);
    await server.run(false);
    return { microseconds: ns / messages / 1000, bytes: Math.round(bytes / messages) };
  }
  return { round, stop: () => audience.stop().then(() => server.stop()) };
}

/** They take turns, so a busy spell on the machine falls on all alike. Peers send messages of the size of Mote's. */
async function compare(viewers, mode, live) {
  const contestants = { Mote: await contestant(await startMote(live), viewers, mode, FILL_MS) };
  const { bytes } = await contestants.Mote.round();
  for (const [name, command] of Object.entries(PEERS))
    contestants[name] = await contestant(await startPeer(command, bytes), viewers, mode, 500);
  const costs = {};
  for (let i = 0; i < 2 * ROUNDS - 1; i++)
    for (const [name, { round }] of Object.entries(contestants))
      costs[name] = [...(costs[name] ?? []), (await round()).microseconds];
  for (const { stop } of Object.values(contestants)) await stop();
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  return { bytes, costs: Object.fromEntries(Object.entries(costs).map(([name, values]) => [name, median(values)])) };
}

async function crowd(viewers) {
  const server = await startMote(10_000);
  const { pid } = server.process;
  await expect(200, server.at("POST", "/step?ticks=200"));
  const empty = ownBytes(pid);
  const audience = await gatherAudience(server.port, viewers);
  const bytes = (ownBytes(pid) - empty) / viewers;
  await server.run(true);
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
  ["µs of CPU a message", `900 viewers, ${small.bytes} B`, `100 viewers, ${Math.round(large.bytes / 1000)} KB`],
  Object.keys(small.costs).map((name) => [name, small.costs[name], large.costs[name]]),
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
const overFloor = ({ costs }) => costs.Mote / costs["Bare epoll"];
printTargets([
  ["CPU a small message, over bare epoll's", overFloor(small), "at most", 1.2],
  ["CPU a large message, over bare epoll's", overFloor(large), "at most", 1.2],
  ["Bytes an idle viewer", many.bytes, "at most", 8000],
  ["5,000 viewers: ticks under 4 ms late, %", many.punctual, "at least", 99],
  ["Ten times the viewers: growth in time", many.cores / few.cores, "at most", 12],
  ["Ten times the viewers: growth in memory", (10 * many.bytes) / few.bytes, "at most", 12],
]);
