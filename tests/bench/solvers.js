// Each file in solvers/ is a workload: it exports `particles`, and `effect(count)`. $SOLVER picks some by name.
import { readdirSync } from "node:fs";
import { printTable, printTargets } from "./figures.js";
import { compiled, inNode, native, race, saved } from "./race.js";

const TICK_MS = 1000 / 60;
const [rows, targets] = [[], []];

for (const file of readdirSync(new URL("solvers", import.meta.url))) {
  const name = file.replace(/\.js$/, "");
  if (!new RegExp(process.env.SOLVER ?? "").test(name)) continue;
  const { particles, effect } = await import(`./solvers/${file}`);
  const best = await race({
    [name]: native("step", effect(particles), particles),
    [`${name}, wasm`]: inNode(["tests/bench/engine/wasm.js", saved(compiled(effect(particles)))], particles),
    [`${name}, ten times`]: native("step", effect(10 * particles), 10 * particles),
  });
  const [plain, inWasm, tenfold] = Object.values(best).map(({ ns, live }) => (ns * live) / 1e6);
  rows.push([name, particles.toLocaleString("en"), plain, inWasm, tenfold]);
  targets.push(
    [`A tick of ${name}, ms`, plain, "at most", TICK_MS / 4],
    [`A tick of ${name} in wasm, ms`, inWasm, "at most", TICK_MS],
    [`Ten times the ${name}: growth in time`, tenfold / plain, "at most", 15],
  );
}

printTable(["Solver", "Particles", "ms a tick", "In wasm", "Ten times the particles"], rows);
printTargets(targets);
