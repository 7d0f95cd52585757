// A crowd of pads in the scene `stir`: whether its ticks stay on time, and what the crowd adds to each.
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, expect, metrics } from "../e2e/support/api.js";
import { handAt, joinAs } from "../e2e/support/players.js";
import { startServer, until } from "../e2e/support/server.js";
import { watch } from "../e2e/support/stream.js";
import { printTable, printTargets } from "./figures.js";
import { gatherAudience, growthOver, threadTimes } from "./network/probes.js";

const FEW = 5;
const MANY = 500;
const VIEWERS = 20;
const INPUTS_A_SECOND = Number(process.env.INPUTS ?? 60);
const SETTLING_SECONDS = 3;
const SECONDS = 10;

/** At a third of `handAt`'s pace, a finger crosses the screen in two to five seconds. */
const fingerAt = (index) => handAt(index, performance.now() / 3000);

/** Phones keep no common beat, so a quarter of the pads send at a time. Returns what stops them. */
function sweep(pads) {
  let turn = 0;
  const start = performance.now();
  const timer = setInterval(() => {
    const due = Math.floor(((performance.now() - start) / 1000) * INPUTS_A_SECOND * 4);
    for (turn = Math.max(turn, due - 4); turn < due; turn++)
      for (let index = turn % 4; index < pads.length; index += 4) pads[index].move({ position: fingerAt(index) });
  }, 2);
  return () => clearInterval(timer);
}

async function measure(count) {
  const server = await startServer({ args: ["--quiet", "--sleep-after", "600"] });
  const ask = await createScene(server, "s0", await expect(200, server.request("GET", "/v1/presets/stir/scene")));
  await until(async () => !(await expect(200, ask("GET", "/stats"))).preparing, "prewarming", 60);
  const { token } = await expect(201, ask("POST", "/links", { role: "play" }));
  const pads = [];
  while (pads.length < count) pads.push(await joinAs(server, "s0", { token }, { position: fingerAt(pads.length) }));
  const readers = await gatherAudience(server.port, VIEWERS - 1);
  const watching = watch(`${server.url}/s/s0`, ["--seconds", SETTLING_SECONDS + SECONDS + 1]);
  const stop = sweep(pads);
  await sleep(SETTLING_SECONDS * 1000);
  const grown = await growthOver(SECONDS, async () => ({
    ...(await metrics(server)),
    ...threadTimes(server.process.pid),
    bytes: (await readers.round()).bytes,
  }));
  const { particles } = await expect(200, ask("GET", "/stats"));
  const { report, stderr } = await watching;
  if (!report) throw new Error(`the simulating viewer failed: ${stderr}`);
  stop();
  await readers.stop();
  await Promise.all(pads.map((pad) => pad.close()));
  await server.stop();

  const ticks = grown.mote_ticks_total;
  // A tick that never came is late too.
  const onTime = (100 * (ticks - grown.mote_late_ticks_total)) / Math.max(ticks, SECONDS * 60);
  const tickMs = grown.others / ticks / 1e6;
  const loopPercent = grown.first / SECONDS / 1e7;
  const bytes = grown.bytes / SECONDS / (VIEWERS - 1);
  return { onTime, tickMs, report, row: [String(count), particles, onTime, tickMs, loopPercent, bytes] };
}

const few = await measure(FEW);
const many = await measure(MANY);
printTable(
  ["Players", "Particles", "Ticks on time, %", "ms a tick", "Network loop, % of a core", "Bytes a second to a viewer"],
  [few.row, many.row],
);
printTargets([
  [`${MANY} pads and ${VIEWERS} viewers in stir: ticks on time, %`, many.onTime, "at least", 99],
  [`Its tick with ${MANY} players, over that with ${FEW}`, many.tickMs / few.tickMs, "at most", 1.25],
  ["Hashes that its simulating viewer got wrong", many.report.hash_mismatches, "at most", 0],
]);
