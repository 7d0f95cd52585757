// The `solvers` part of engine.js. Each file in solvers/ is a workload: it exports `particles`, and `effect(count)`.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";

const TICK_MS = 1000 / 60;

/** `native` and `wasm` make a contestant's command from a scene's JSON, and from the path of its compiled form. */
export async function solverRaces(build, { native, wasm }) {
  const contestants = {};
  const targets = [];
  const folder = `${build}/tests/bench/solvers`;
  mkdirSync(folder, { recursive: true });
  for (const file of readdirSync(new URL("solvers", import.meta.url))) {
    const name = file.replace(/\.js$/, "");
    if (!new RegExp(process.env.SOLVER ?? "").test(name)) continue;
    const { particles, effect } = await import(`./solvers/${file}`);
    const json = JSON.stringify(effect(particles));
    writeFileSync(`${folder}/${name}.json`, json);
    const compiled = execFileSync(`${build}/compile-test-scene`, [`${folder}/${name}.json`, folder]);
    writeFileSync(`${folder}/${name}.cbor`, compiled);
    const [inWasm, tenfold] = [`${name}, wasm`, `${name}, ten times`];
    contestants[name] = ["solvers", native(json), particles];
    contestants[inWasm] = ["solvers", wasm(`${folder}/${name}.cbor`), particles];
    contestants[tenfold] = ["solvers", native(JSON.stringify(effect(10 * particles))), 10 * particles];
    const ms = (who) => (best) => (best[who]?.ns * best[who]?.live) / 1e6;
    targets.push(
      [`${name}, ms a tick`, ms(name), "at most", TICK_MS / 4],
      [`${inWasm}, ms a tick`, ms(inWasm), "at most", TICK_MS],
      [`${tenfold}, time over ${name}'s`, (best) => ms(tenfold)(best) / ms(name)(best), "at most", 15],
    );
  }
  return { contestants, targets };
}
