// node tests/bench/control.js [SECONDS]: how quickly, and at what cost, a server takes edits. All on loopback.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, expect, metrics, RATE, scene } from "../e2e/support/api.js";
import { startServer, until } from "../e2e/support/server.js";
import { printTable, TARGET_HEADING } from "./figures.js";

const SECONDS = Number(process.argv[2] ?? 5);
const EDIT_FRAME = 9;
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

const verdicts = [];

function report(what, measured, target, met) {
  verdicts.push([what, measured, target, met ? "met" : "MISSED"]);
  if (!met) process.exitCode = 1;
}

/** Runs `work`, and returns how long it took and how each of the server's metrics grew. */
async function measure(server, work) {
  const [earlier, began] = [await metrics(server), performance.now()];
  await work();
  const [seconds, later] = [(performance.now() - began) / 1000, await metrics(server)];
  return { seconds, later, grown: (name) => later[name] - earlier[name] };
}

/** A server with one scene that a viewer has been watching for a second. */
async function watched(document, run) {
  const server = await startServer({ args: ["--quiet", "--max-rate", "1000000"] });
  const at = await createScene(server, "bench", document ?? (await server.request("GET", "/v1/presets/village")).text);
  const viewer = await server.connect("bench");
  await sleep(1000);
  await run(server, at, viewer);
  await server.stop();
}

function hasEditFrame(message) {
  for (let at = 0; at < message.length; ) {
    if (message[at++] === EDIT_FRAME) return true;
    let [length, scale] = [0, 1];
    do [length, scale] = [length + (message[at] & 127) * scale, scale * 128];
    while (message[at++] & 128);
    at += length;
  }
  return false;
}

const latency = () =>
  watched(undefined, async (_, at, viewer) => {
    let arrived;
    viewer.socket.on("message", (data, binary) => binary && hasEditFrame(data) && arrived(performance.now()));
    const delays = [];
    for (let i = 0; i < SECONDS * 40; i++) {
      const [sent, seen] = [performance.now(), new Promise((done) => (arrived = done))];
      await expect(200, at("PUT", "/effects/fountain/intensity", String(1 + (i % 10) / 10)));
      delays.push((await seen) - sent);
      await sleep((i * 7) % 17); // Spreads the edits over the tick.
    }
    const [median, p99] = [percentile(delays, 0.5), percentile(delays, 0.99)];
    const measured = `${median.toFixed(1)} ms median, ${p99.toFixed(1)} ms at the 99th percentile`;
    report("HTTP edit to a viewer's frame", measured, "50 ms", p99 <= 50);
  });

/** Each of 20 sockets waits for one edit to be durable before it sends the next. `pace` is edits a second in all. */
const throughput = (what, document, path, pace) =>
  watched(document, async (server) => {
    const writers = await Promise.all(Array.from({ length: 20 }, () => server.connect("bench")));
    let edits = 0;
    const { seconds, grown } = await measure(server, () => {
      const began = performance.now();
      const write = async (writer, i) => {
        for (let turn = i; performance.now() < began + SECONDS * 1000; turn += writers.length, edits++) {
          const early = began + (turn / pace) * 1000 - performance.now();
          if (early > 1) await sleep(early);
          await expect(200, writer.request("PUT", `/v1/scenes/bench${path}`, 1 + (turn % 100) / 100));
          writer.frames.length = 0;
        }
      };
      return Promise.all(writers.map(write));
    });
    const [rate, late] = [Math.round(edits / seconds), grown("mote_late_ticks_total")];
    const cores = (grown("process_cpu_seconds_total") / seconds).toFixed(2);
    const measured = `${rate} edits/s, ${late} late ticks, ${Math.round(grown("mote_commits_total") / seconds)} commits/s`;
    report(what, `${measured}, ${cores} cores`, "2,000 and none", rate >= 2000 && late === 0);
  });

const oneShots = () =>
  watched(undefined, async (server, at) => {
    const { grown } = await measure(server, async () => {
      const shot = async (i) => {
        await sleep(i * 10);
        await expect(201, at("POST", `/effects?preset=fireworks&position=${(i % 20) - 10},0,0`));
      };
      await Promise.all(Array.from({ length: 100 }, (_, i) => shot(i)));
      await sleep(SECONDS * 1000);
    });
    const late = grown("mote_late_ticks_total");
    report("100 fireworks in a second", `${late} late ticks of ${grown("mote_ticks_total")}`, "none", late === 0);
  });

async function sleepingScenes() {
  const first = await startServer({ args: ["--quiet", "--sleep-after", "0.1"] });
  const client = await first.connect("village");
  for (let made = 0; made < 10000; made += 100) {
    const create = (_, i) => expect(201, client.request("PUT", `/v1/scenes/s${made + i}`, { preset: "flame" }));
    await Promise.all(Array.from({ length: 100 }, create));
  }
  await client.close();
  await until(async () => (await metrics(first)).mote_scenes_awake === 0);
  const { seconds, later, grown } = await measure(first, () => sleep(SECONDS * 1000));
  await first.stop();
  assert.ok(later.mote_scenes >= 10000);
  const began = performance.now();
  const second = await startServer({ data: first.data });
  const startUp = Math.round(performance.now() - began);
  const memory = Math.round((await metrics(second)).process_resident_memory_bytes / 2 ** 20);
  await second.stop();
  const percent = (grown("process_cpu_seconds_total") / seconds) * 100;
  const measured = `${percent.toFixed(3)}% of a core; restarts in ${startUp} ms with ${memory} MiB`;
  report("10,000 sleeping scenes", measured, "2%", percent < 2);
}

await latency();
await throughput("20 writers, one effect, paced", scene({ rate: 1000 }), RATE, 2100);
await throughput("20 writers, the village, paced", undefined, "/effects/fountain/intensity", 2100);
await throughput("20 writers, one effect, flat out", scene({ rate: 1000 }), RATE, Infinity);
await oneShots();
await sleepingScenes();
printTable(TARGET_HEADING, verdicts);
