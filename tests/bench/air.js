// What the air costs: for each particle that follows it, and for each effect that stirs it.
import { printTable, printTargets } from "./figures.js";
import { compiled, inNode, native, race, saved } from "./race.js";

const LIVE = 500_000;

/** Each goes round its own square at a few metres a second, as a finger would. */
function stirrer(index) {
  const [x, y, lap] = [((index * 0.618) % 1) * 12 - 7, ((index * 0.755) % 1) * 6 - 4, 1.5 + ((index * 0.414) % 1)];
  const corner = (turn) => [turn === 1 || turn === 2 ? 2 : 0, turn === 2 || turn === 3 ? 2 : 0, 0];
  const keys = [0, 1, 2, 3, 4].map((turn) => [(turn * lap) / 4, corner(turn)]);
  return { position: [x, y, 0], path: { keys, loop: true }, stir: { radius: 0.7 }, systems: {} };
}

function stirred(size, stirrers) {
  const emitters = { all: { shape: { type: "box", size }, rate: LIVE / 4, life: 4, speed: 0 } };
  const effects = { dust: { prewarm: 4, systems: { specks: { emitters, operators: { air: { type: "air" } } } } } };
  for (let index = 0; index < stirrers; index++) effects[`finger-${index}`] = stirrer(index);
  return { air: { size }, effects };
}

const scenes = Object.entries({
  "Flat, 128 × 72, with 5 stirring": stirred([16, 9, 0], 5),
  "The same with 500": stirred([16, 9, 0], 500),
  "Solid, 32³, with 5": stirred([16, 16, 16], 5),
});
const best = await race(
  Object.fromEntries(
    scenes.flatMap(([name, scene]) => [
      [`${name}, native`, native("step", scene, LIVE)],
      [`${name}, wasm`, inNode(["tests/bench/engine/wasm.js", saved(compiled(scene))], LIVE)],
    ]),
  ),
);
const times = scenes.map(([name]) => [name, best[`${name}, native`].ns, best[`${name}, wasm`].ns]);
printTable(["ns a particle a tick, for half a million in the air", "Native", "Wasm"], times);

const [few, many] = times;
printTargets([
  ["A tick with 500 stirring, over one with 5, natively", many[1] / few[1], "at most", 1.25],
  ["A tick with 500 stirring, over one with 5, in wasm", many[2] / few[2], "at most", 1.25],
]);
