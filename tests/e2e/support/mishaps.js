// A server whose allocations and database writes can be refused, and whose clocks can be moved: see mishaps.c.
import { openSync, readSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { MOTE, startServer, temporaryFolder } from "./server.js";

const WORDS = ["allocations", "writes", "wallShift", "steadyShift"];

/** As startServer. The result's `mishaps` has the four numbers of mishaps.c, to read and to set. */
export async function startUnluckyServer(options = {}) {
  const path = join(temporaryFolder(), "mishaps");
  const file = openSync(path, "w+");
  writeSync(file, new Int32Array(WORDS.length));
  const mishaps = {};
  for (const [index, name] of WORDS.entries()) {
    const word = new Int32Array(1);
    Object.defineProperty(mishaps, name, {
      get: () => readSync(file, word, 0, 4, 4 * index) && word[0],
      set: (value) => writeSync(file, Int32Array.of(value), 0, 4, 4 * index),
    });
  }
  const env = { LD_PRELOAD: join(dirname(MOTE), "mishaps.so"), MOTE_MISHAPS: path };
  return { ...(await startServer({ ...options, env })), mishaps };
}
