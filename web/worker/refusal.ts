import { decode } from "cborg";
import type { Engine } from "./engine.ts";

function engineVersionOf(compiled: Uint8Array): number {
  try {
    return Number(decode(compiled).engine);
  } catch {
    return Number.NaN;
  }
}

/** Why the engine made no player of these bytes. */
export function whyRefused(engine: Engine, compiled: Uint8Array): string {
  const needed = engineVersionOf(compiled);
  const present = engine.exports.mote_js_engine_version();
  return needed > present
    ? `This file was compiled for engine version ${needed}, and this client reads up to ${present}: upgrade Mote.`
    : "This is not what `mote compile` writes, or memory ran out.";
}
