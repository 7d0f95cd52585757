// Measures a server from outside: its threads' time, its memory, and what its viewers receive.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BUILD, program } from "../race.js";

/** Nanoseconds that the process's first thread has run, and all its others. */
export function threadTimes(pid) {
  const ran = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]);
  const others = readdirSync(`/proc/${pid}/task`).filter((thread) => thread !== String(pid));
  return { first: ran(pid), others: others.reduce((sum, thread) => sum + ran(thread), 0) };
}

/** Resident memory that is the process's own, so neither code nor the kernel's socket buffers. */
export const ownBytes = (pid) => 1024 * /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

/** Resolves once all are connected. `round` gives {messages, bytes} so far. */
export async function gatherAudience(port, viewers, { scenes = 1, mode = "seed" } = {}) {
  const args = [port, viewers, scenes, `mode=${mode}`].map(String);
  const audience = program([`${BUILD}/tests/bench/network/audience`, ...args]).start();
  await audience.round();
  return audience;
}

/** How much each of `read`'s figures grows in that long. */
export async function growthOver(seconds, read) {
  const earlier = await read();
  await sleep(seconds * 1000);
  return Object.fromEntries(Object.entries(await read()).map(([name, value]) => [name, value - earlier[name]]));
}
