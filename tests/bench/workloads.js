// Each workload at three sizes, natively on one thread.
import { printTable, printTargets } from "./figures.js";
import { memoryPass, native, race } from "./race.js";
import { bouncing, curlNoise, fireworks, fountain, manyEffects, turbulence } from "./scenes.js";

const SIZES = [10_000, 100_000, 1_000_000];
const workloads = {
  Fountain: fountain,
  Bouncing: bouncing,
  Turbulence: turbulence,
  "Curl noise": curlNoise,
  "Staged fireworks": fireworks,
  "Effects of 1,000": (live) => manyEffects(live / 1000, 1000),
};

const results = [];
for (const [name, scene] of Object.entries(workloads)) {
  const whole = SIZES.map((n) => [`${name}, ${n}`, native("step", scene(n), n)]);
  // Ten copies of the size before fill the caches as the whole does, which sets their effect aside.
  const split = SIZES.slice(1).map((n) => [`${name}, ${n} in ten`, native("step", scene(n / 10), n, { copies: 10 })]);
  const best = Object.values(await race(Object.fromEntries([...whole, ...split])));
  results.push([name, best.slice(0, SIZES.length), best.slice(SIZES.length)]);
}

const floor = Object.values(await race(Object.fromEntries(SIZES.map((n) => [`Memory pass, ${n}`, memoryPass(n)]))));

const most = (sizes, key) => Math.max(...sizes.map((size) => size[key]));
printTable(
  ["ns a particle a tick", ...SIZES.map((n) => n.toLocaleString("en")), "Bytes a particle", "Allocations a tick"],
  [
    ["Memory pass", ...floor.map(({ ns }) => ns), "", ""],
    ...results.map(([name, sizes]) => [name, ...sizes.map(({ ns }) => ns), sizes[1].bytes, most(sizes, "allocations")]),
  ],
);

const growth = (key, smaller, larger) => Math.max(...larger.map((size, i) => (10 * size[key]) / smaller[i][key]));
const growths = results.map(([name, sizes, inTen]) => [
  name,
  growth("ns", sizes, sizes.slice(1)),
  growth("ns", inTen, sizes.slice(1)),
  growth("bytes", sizes, sizes.slice(1)),
]);
printTable(["Worst growth at ten times the size", "Time", "Time, cache effects aside", "Memory"], growths);

const worst = (column) => Math.max(...growths.map((row) => row[column]));
const everyRun = results.flatMap(([, sizes]) => sizes);
printTargets([
  ["Allocations in a steady tick, worst workload", most(everyRun, "allocations"), "at most", 0],
  ["Ten times the particles or effects: worst growth in time", worst(2), "at most", 12],
  ["Ten times the particles or effects: worst growth in memory", worst(3), "at most", 12],
]);
