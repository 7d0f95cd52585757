// A built-in operator beside the same force as a formula, and what other formulas cost, for the whole tick.
import { printTable, printTargets } from "./figures.js";
import { compiled, inNode, native, race, saved } from "./race.js";
import { fountain } from "./scenes.js";

const LIVE = 100_000;
const formula = (fields) => fountain(LIVE, { type: "formula", ...fields });
const scenes = {
  "`attract`": fountain(LIVE, { type: "attract", center: [1, 3, 2], strength: 5, softness: 0.5 }),
  "`attract` as a formula": formula({
    acceleration: "=let d = vec3(1, 3, 2) - position; let q = dot(d, d) + 0.25; d * (5 / (q * sqrt(q)))",
  }),
  "Lorenz's velocity": formula({
    velocity: "=let p = position; vec3(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8 / 3 * p.z)",
  }),
  "Three sines as a velocity": formula({ velocity: "=sin(position.yzx) - 0.2 * position" }),
  "`curl` as an acceleration": formula({ acceleration: "=6 * curl(position + time)" }),
};

const rows = [];
for (const [name, scene] of Object.entries(scenes)) rows.push([name, scene, saved(compiled(scene))]);
const best = await race(
  Object.fromEntries(
    rows.flatMap(([name, scene, file]) => [
      [`${name}, native`, native("step", scene, LIVE)],
      [`${name}, wasm`, inNode(["tests/bench/engine/wasm.js", file], LIVE)],
    ]),
  ),
);
const times = rows.map(([name]) => [name, best[`${name}, native`].ns, best[`${name}, wasm`].ns]);
printTable(["ns a particle a tick, in the fountain of 100,000", "Native", "Wasm"], times);

const [builtIn, own] = times;
printTargets([
  ["`attract` as a formula, over the built-in one, natively", own[1] / builtIn[1], "at most", 1.5],
  ["`attract` as a formula, over the built-in one, in wasm", own[2] / builtIn[2], "at most", 2],
]);
