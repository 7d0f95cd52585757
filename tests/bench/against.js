// node tests/bench/against.js CHECKOUT [LEAST]: how much faster a tick is here than in another checkout, natively and in
// wasm. Each needs `make build/mote build/tests/bench/engine/native`. A speed-up under LEAST is a missed target.
import { execFileSync } from "node:child_process";
import { printTable, printTargets } from "./figures.js";
import { inNode, native, race, saved } from "./race.js";
import { bouncing, curlNoise, manyEffects, turbulence } from "./scenes.js";

const LIVE = 100_000;
const [other, least = "1"] = process.argv.slice(2);
if (!other || !(Number(least) > 0)) {
  console.error("usage: node tests/bench/against.js CHECKOUT [LEAST]");
  process.exit(2);
}

const workloads = {
  Turbulence: [turbulence(LIVE), Number(least)],
  "Curl noise": [curlNoise(LIVE), Number(least)],
  Bouncing: [bouncing(LIVE), Number(least)],
  // These only coast, so they are held to being no slower.
  "Effects of 1,000": [manyEffects(LIVE / 1000, 1000), 1],
};

const builds = {
  native: (checkout, scene) => native("step", scene, LIVE, { build: `${checkout}/build` }),
  wasm(checkout, scene) {
    const compiled = execFileSync(`${checkout}/build/mote`, ["compile", saved(scene), "--out", "-"]);
    return inNode([`${checkout}/tests/bench/engine/wasm.js`, saved(compiled)], LIVE);
  },
};

const [rows, targets] = [[], []];
for (const [workload, [scene, limit]] of Object.entries(workloads)) {
  for (const [build, contestant] of Object.entries(builds)) {
    const { there, here } = await race({ there: contestant(other, scene), here: contestant(".", scene) });
    rows.push([`${workload}, ${build}`, there.ns, here.ns]);
    targets.push([`${workload}, ${build}: speed-up`, there.ns / here.ns, "at least", limit]);
  }
}
printTable(["ns a particle a tick", other, "Here"], rows);
printTargets(targets);
