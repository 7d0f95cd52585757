// Each workload at three sizes, natively on one thread.
import { printTable, printTargets } from "./figures.js";
import { native, race } from "./race.js";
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

const most = (sizes, key) => Math.max(...sizes.map((size) => size[key]));
printTable(
  ["ns a particle a tick", ...SIZES.map((n) => n.toLocaleString("en")), "Bytes a particle", "Allocations a tick"],
  results.map(([name, sizes]) => [name, ...sizes.map(({ ns }) => ns), sizes[1].bytes, most(sizes, "allocations")]),
);

/** The largest growth from size number `from` to the next, in any workload. */
const growth = (key, from) => Math.max(...results.map(([, sizes]) => (10 * sizes[from + 1][key]) / sizes[from][key]));
printTargets([
  [
    "Allocations in a steady tick, worst workload",
    most(
      results.flatMap(([, sizes]) => sizes),
      "allocations",
    ),
    "at most",
    0,
  ],
  ["10,000 to 100,000 particles: worst growth in time", growth("ns", 0), "at most", 12],
  ["100,000 to a million: worst growth in time, cache effects included", growth("ns", 1), "at most", 12],
  [
    "Ten times the particles or effects: worst growth in memory",
    Math.max(growth("bytes", 0), growth("bytes", 1)),
    "at most",
    12,
  ],
]);
