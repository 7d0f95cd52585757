// Real NATS servers and Mote nodes on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { metrics } from "./api.js";
import { crc32 } from "./crc32.js";
import { startServer, temporaryFolder, until } from "./server.js";

export const SHARDS = 17;
export const shardOf = (scene) => crc32(scene) % 16;
export const scenesIn = (shard) =>
  Array.from({ length: 200 }, (_, i) => `s${i}`).filter((name) => shardOf(name) === shard);

export async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}

export function natsServer(args) {
  let child;
  let exited;
  const kill = () => child?.kill("SIGKILL");
  process.on("exit", kill);
  return {
    async start() {
      const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
      child = spawn("nats-server", args, { env, stdio: ["ignore", "ignore", "pipe"] });
      exited = once(child, "close");
      let log = "";
      child.stderr.on("data", (chunk) => {
        log = (log + chunk).slice(-100_000);
      });
      this.log = () => log;
      await until(() => log.includes("Server is ready"), "NATS to start");
    },
    signal: (name) => child.kill(name),
    async stop() {
      kill();
      await exited;
    },
  };
}

/** A request about a shard's stream, in NATS's own text protocol. */
async function askStream(port, verb, shard, body) {
  const socket = connect(port, "127.0.0.1");
  const request = JSON.stringify(body);
  socket.write(
    `CONNECT {}\r\nSUB reply 1\r\nPUB $JS.API.STREAM.${verb}.MOTE_${shard} reply ${request.length}\r\n${request}\r\n`,
  );
  let text = "";
  for await (const chunk of socket) {
    text += chunk;
    const reply = /MSG reply .*\r\n(.*)\r\n/.exec(text);
    if (reply) return JSON.parse(reply[1]);
  }
}

/** `count` servers with JetStream, clustered if there are several. */
export async function startNats(count, extra = ["-js"]) {
  const ports = await freePorts(2 * count);
  const urlsOf = (some) => some.map((port) => `nats://127.0.0.1:${port}`);
  const routes = urlsOf(ports.slice(count));
  const servers = routes.map((route, i) => {
    const cluster = [
      "--cluster_name",
      "mote",
      "--cluster",
      route,
      "--routes",
      routes.filter((each) => each !== route).join(),
    ];
    const own = ["-a", "127.0.0.1", "-p", ports[i], "-n", `nats-${i}`, "-sd", temporaryFolder()];
    return natsServer([...own, ...extra, ...(count > 1 ? cluster : [])].map(String));
  });
  await Promise.all(servers.map((server) => server.start()));
  const urls = urlsOf(ports.slice(0, count));
  return {
    servers,
    /** Every server, starting with the one that a node of that number should try first. */
    url: (number = 0) => urls.map((_, i) => urls[(number + i) % count]).join(),
    askStream: (...request) => askStream(ports[0], ...request),
    subjects: async (shard) =>
      Object.keys((await askStream(ports[0], "INFO", shard, { subjects_filter: ">" })).state.subjects),
    stop: () => Promise.all(servers.map((server) => server.stop())),
  };
}

export const startNode = (nats, number, { args = [], ...options } = {}) =>
  startServer({ ...options, args: ["--nats", nats.url(number), "--quiet", ...args] });

export async function shardsHeld(node) {
  const all = await metrics(node);
  return [...Array(SHARDS).keys()].filter((shard) => all[`mote_cluster_shard_held{shard="${shard}"}`]);
}

export const ownerOf = (nodes, scene) =>
  until(async () => {
    const held = await Promise.all(nodes.map(shardsHeld));
    return nodes.find((_, i) => held[i].includes(shardOf(scene)));
  }, `an owner of ${scene}`);

/** Waits until every shard is served, and no node has less than half its share. */
export const settled = (nodes) =>
  until(
    async () => {
      const counts = (await Promise.all(nodes.map(shardsHeld))).map((held) => held.length);
      return counts.reduce((a, b) => a + b) === SHARDS && Math.min(...counts) >= SHARDS / nodes.length / 2;
    },
    "the shards to spread",
    60,
  );
