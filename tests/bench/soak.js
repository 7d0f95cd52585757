// node tests/bench/soak.js [MINUTES]: fails unless a busy server's memory and descriptors stay flat.
import { readdirSync } from "node:fs";
import { createScene } from "../e2e/support/api.js";
import { churn } from "../e2e/support/churn.js";
import { startServer } from "../e2e/support/server.js";
import { mebibytes } from "../e2e/support/stalled.js";

const STAGES = 10;
const ALLOWED_GROWTH = 0.05;
const minutes = Number(process.argv[2] ?? 60);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const server = await startServer({ args: ["--quiet", "--sleep-after", "1"] });
await createScene(server, "lasting");
const stages = [];
console.log("| Minute | Rounds | Resident MiB | Descriptors |\n|---|---|---|---|");
for (let round = 0, began = performance.now(); stages.length < STAGES; ) {
  const minute = (minutes * (stages.length + 1)) / STAGES;
  const [memory, descriptors] = [[], []];
  do {
    await churn(server, round++);
    memory.push(mebibytes(server));
    descriptors.push(readdirSync(`/proc/${server.process.pid}/fd`).length);
  } while (performance.now() < began + minute * 60000);
  stages.push({ memory: median(memory), descriptors: median(descriptors) });
  console.log(`| ${minute.toFixed(1)} | ${round} | ${median(memory).toFixed(1)} | ${median(descriptors)} |`);
}
await server.stop();

// The first half is left for caches to fill.
const [middle, last] = [stages[STAGES / 2 - 1], stages.at(-1)];
const flat = last.memory <= middle.memory * (1 + ALLOWED_GROWTH) && last.descriptors <= middle.descriptors + 4;
console.log(
  `\nOver the second half, memory grew by ${(last.memory - middle.memory).toFixed(1)} MiB: ${flat ? "flat" : "NOT FLAT"}`,
);
process.exitCode = flat ? 0 : 1;
