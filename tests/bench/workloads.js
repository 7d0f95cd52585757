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
  const best = await race(Object.fromEntries(SIZES.map((n) => [`${name}, ${n}`, native("step", scene(n), n)])));
  results.push([name, Object.values(best)]);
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

/** The largest growth from one size to the next, in any workload, leaving out what `aside` gives for that step. */
function growth(key, aside = () => 0) {
  const steps = (sizes) => [1, 2].map((to) => (10 * (sizes[to][key] - aside(to))) / sizes[to - 1][key]);
  return Math.max(...results.flatMap(([, sizes]) => steps(sizes)));
}
const cacheEffect = (to) => floor[to].ns - floor[to - 1].ns;
const everyRun = results.flatMap(([, sizes]) => sizes);
printTargets([
  ["Allocations in a steady tick, worst workload", most(everyRun, "allocations"), "at most", 0],
  ["Ten times the particles or effects: worst growth in time", growth("ns", cacheEffect), "at most", 12],
  ["Ten times the particles or effects: worst growth in memory", growth("bytes"), "at most", 12],
]);
