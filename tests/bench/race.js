// Runs contestants in turn. A contestant has `live`, the particles it must hold, and `start`, which gives round and stop.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { MOTE, temporaryFolder } from "../e2e/support/server.js";

export const BUILD = process.env.BUILD ?? "build";
export const ROUNDS = Number(process.env.ROUNDS ?? 5);

/** A process that speaks as engine/rounds.h describes. */
export const program = ([command, ...args], live) => ({
  live,
  start() {
    const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    // A contestant that has died is reported by its missing answer.
    child.stdin.on("error", () => {});
    async function round() {
      child.stdin.write("\n");
      const { done, value } = await lines.next();
      if (done) throw new Error(`${command} stopped without an answer`);
      return JSON.parse(value);
    }
    async function stop() {
      child.stdin.end();
      await exited;
    }
    return { round, stop };
  },
});

export function saved(contents) {
  const path = `${temporaryFolder()}/scene`;
  writeFileSync(path, contents instanceof Uint8Array ? contents : JSON.stringify(contents));
  return path;
}

export const compiled = (scene) => execFileSync(MOTE, ["compile", saved(scene), "--out", "-"]);

/** `task` is step, read, shade, draw, view or snapshot. `live` counts all the copies, which are stepped in turn. */
export const native = (task, scene, live, { build = BUILD, copies = 1 } = {}) =>
  program([`${build}/tests/bench/engine/native`, task, saved(scene), String(copies)], live);

export const memoryPass = (live) => program([`${BUILD}/tests/bench/engine/memory`, String(live)], live);

export const inNode = (args, live) => program([process.execPath, "--single-threaded", ...args], live);

/** Times keep their best round, sizes their worst, and the rest their last. */
function merge(result, before = result) {
  const merged = { ...result };
  for (const key of ["ns", "decodeNs"]) merged[key] = Math.min(result[key], before[key]);
  for (const key of ["bytes", "keyBytes"]) merged[key] = Math.max(result[key], before[key]);
  return merged;
}

/** Only one contestant works at a time, and they take turns, so a busy spell on the machine falls on all alike. */
export async function race(contestants) {
  const running = [];
  const best = {};
  try {
    for (const [name, { live, start }] of Object.entries(contestants)) {
      console.error(`warming up: ${name}`);
      running.push({ name, live, ...(await start()) });
      await running.at(-1).round();
    }
    for (let i = 0; i < ROUNDS; i++) {
      for (const { name, live, round } of running) {
        const result = await round();
        if (!(Math.abs(result.live / live - 1) < 0.02)) throw new Error(`${name} holds ${result.live}, not ${live}`);
        best[name] = merge(result, best[name]);
      }
    }
  } finally {
    for (const { stop } of running) await stop();
  }
  return best;
}
