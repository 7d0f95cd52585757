// A compiled scene in the wasm module that browsers get.
import { readFileSync } from "node:fs";
import { playInWasm } from "../../e2e/support/wasm.js";
import { answerRounds, cpuNanoseconds } from "./rounds.js";

const [WARM_UP_TICKS, ROUND_TICKS] = [160, 24];
const player = playInWasm(readFileSync(process.argv[2])).step(WARM_UP_TICKS);

await answerRounds(() => {
  const began = cpuNanoseconds();
  const live = player.step(ROUND_TICKS).particles();
  return { ns: (cpuNanoseconds() - began) / ROUND_TICKS / live, live };
});
