// The contestants' side of rounds.h, for those that run in Node.
import { createInterface } from "node:readline";

const WARM_UP_TICKS = 160;

// Node runs with --single-threaded, so the process's time is one thread's, garbage collection included.
function cpuNanoseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

export async function answerRounds({ step, live, roundTicks }) {
  for (let i = 0; i < WARM_UP_TICKS; i++) step();
  for await (const _ of createInterface({ input: process.stdin })) {
    let particles = 0;
    const start = cpuNanoseconds();
    for (let i = 0; i < roundTicks; i++) {
      step();
      particles += live();
    }
    console.log(JSON.stringify({ ns: (cpuNanoseconds() - start) / particles, live: particles / roundTicks }));
  }
}
