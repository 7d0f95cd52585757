// A compiled scene in the wasm module that browsers get.
import { readFileSync } from "node:fs";
import { playInWasm } from "../../e2e/support/wasm.js";
import { answerRounds } from "./rounds.js";

const player = playInWasm(readFileSync(process.argv[2]));

await answerRounds({ step: () => player.step(), live: () => player.particles(), roundTicks: 192 });
