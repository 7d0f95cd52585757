// The contestants' side of rounds.h, for those that run in Node.
import { createInterface } from "node:readline";

// Node runs with --single-threaded, so the process's time is one thread's, garbage collection included.
export function cpuNanoseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

/** `round` returns one round's figures. */
export async function answerRounds(round) {
  for await (const _ of createInterface({ input: process.stdin })) console.log(JSON.stringify(round()));
}
