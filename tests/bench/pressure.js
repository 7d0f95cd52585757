// What bad clients cost a server: the time to refuse each excess, and the memory for stalled viewers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, metrics } from "../e2e/support/api.js";
import { excesses, spell } from "../e2e/support/excesses.js";
import { startServer, until } from "../e2e/support/server.js";
import { followSnapshots, mebibytes, stallViewers } from "../e2e/support/stalled.js";
import { rawConnection, spray } from "../e2e/support/stream.js";
import { printTable, printTargets } from "./figures.js";

const ROUNDS = 3;
const STALLED_SECONDS = 8;

/** Of the thread that reads and answers requests. */
const cpuMilliseconds = (server) =>
  Number(readFileSync(`/proc/${server.process.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;

async function refusals() {
  const server = await startServer({ args: ["--threads", "1"], wrapper: ["prlimit", `--data=${256 << 20}`] });
  await createScene(server, "small");
  const rows = [];
  for (const excess of excesses) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const connection = await rawConnection(server.port);
      const before = cpuMilliseconds(server);
      connection.socket.write(spell(excess));
      await once(connection.socket, "data");
      assert.equal((await connection.replies(1))[0].status, excess.status, excess.what);
      await sleep(2); // The count lags until the thread sleeps.
      times.push(cpuMilliseconds(server) - before);
      connection.socket.destroy();
    }
    rows.push({ what: excess.what, time: times.toSorted((a, b) => a - b)[ROUNDS >> 1] });
  }
  await server.stop();
  rows.sort((a, b) => b.time - a.time);
  printTable(
    ["Slowest to refuse", "ms"],
    rows.slice(0, 5).map(({ what, time }) => [what, time]),
  );
  return [["The slowest refusal of input past a limit, ms", rows[0].time, "at most", 100]];
}

async function stalledViewers() {
  const server = await startServer({ args: ["--quiet"] });
  await createScene(server, "s", spray(100000));
  const healthy = await followSnapshots(server, "s");
  await until(() => healthy.snapshots > 40);
  const [before, snapshots, began] = [mebibytes(server), healthy.snapshots, performance.now()];
  const stalled = await stallViewers(server, "s", 50);
  await sleep(STALLED_SECONDS * 1000);
  await until(async () => (await metrics(server))['mote_resyncs_total{reason="behind"}'] >= 50);
  const added = mebibytes(server, "VmHWM") - before;
  const rate = ((healthy.snapshots - snapshots) * 1000) / (performance.now() - began);
  await Promise.all([healthy, ...stalled].map((viewer) => viewer.close()));
  await server.stop();
  return [
    ["50 stalled snapshot viewers, MiB", added, "at most", 75],
    ["A healthy viewer beside them: snapshots a second", rate, "at least", 19.5],
    ["A healthy viewer beside them: gaps", healthy.starts - 1, "at most", 0],
  ];
}

printTargets([...(await refusals()), ...(await stalledViewers())]);
