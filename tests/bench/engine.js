// The engine beside its floor and its peers, as docs/performance.md describes. `make bench` builds what this runs.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { solverRaces } from "./solvers.js";

const build = process.env.BUILD ?? "build";
const rounds = Number(process.env.ROUNDS ?? 7);
const here = "tests/bench/engine";

function fountain({ live = 100_000, operator } = {}) {
  const scene = JSON.parse(readFileSync(`${here}/fountain.json`, "utf8"));
  const { emitters, operators } = scene.effects.jet.systems.drops;
  emitters.spout.rate = live / emitters.spout.life.mean;
  operators.extra = operator;
  return JSON.stringify(scene);
}

const bounce = { operator: { type: "collide", shape: { type: "plane" }, bounce: 0.5, friction: 0.2 } };
const turbulence = (wavelength) => ({ operator: { type: "turbulence", strength: 6, wavelength } });
const million = { live: 1_000_000 };
const mote = (task, scene, from = build) => [`${from}/${here}/native`, task, fountain(scene)];
const node = (...args) => [process.execPath, "--single-threaded", ...args];

// name: [group, command, particles alive]
const contestants = {
  Mote: ["engine", mote("step")],
  "memory pass": ["engine", [`${build}/${here}/memory`, "100000"]],
  "Mote, scalar": ["engine", mote("step", {}, "build/scalar")],
  "Mote, wasm": ["engine", node(`${here}/wasm.js`, `${build}/${here}/fountain.cbor`)],
  OGRE: ["peers", [`${build}/${here}/ogre`]],
  "three.quarks": ["peers", node(`${here}/quarks.js`)],
  "Mote, with sprites": ["engine", mote("draw")],
  "Mote, bouncing": ["engine", mote("step", bounce)],
  "Mote, turbulence": ["engine", mote("step", turbulence(2))],
  "Mote, a million": ["engine", mote("step", million), million.live],
  "memory pass, a million": ["engine", [`${build}/${here}/memory`, "1000000"], million.live],
  fountain: ["snapshots", mote("snapshot")],
  bouncing: ["snapshots", mote("snapshot", bounce)],
  "turbulence, 2 m": ["snapshots", mote("snapshot", turbulence(2))],
  "turbulence, 1 m": ["snapshots", mote("snapshot", turbulence(1))],
};

const time = (name, other) => (best) => best[name]?.ns / best[other]?.ns;
const bytes = (name) => (best) => best[name]?.bytes;
const targets = [
  ["Mote's time over the memory pass's", time("Mote", "memory pass"), "at most", 3],
  ["OGRE's time over Mote's", time("OGRE", "Mote"), "at least", 75],
  ["three.quarks' time over Mote's in wasm", time("three.quarks", "Mote, wasm"), "at least", 300],
  ["bytes of state a particle", bytes("Mote"), "at most", 48],
  ["snapshot bytes, fountain", bytes("fountain"), "at most", 0.5],
  ["snapshot bytes, turbulence, 2 m", bytes("turbulence, 2 m"), "at most", 2],
  ["snapshot bytes, turbulence, 1 m", bytes("turbulence, 1 m"), "at most", 2],
];

function start(name, [group, [program, ...args], live = 100_000]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // A contestant that has died is reported by its missing answer.
  child.stdin.on("error", () => {});
  async function round() {
    child.stdin.write("\n");
    let line = await lines.next();
    // three.quarks prints a banner.
    while (!line.done && !line.value.startsWith("{")) line = await lines.next();
    if (line.done) throw new Error(`${name} stopped without an answer`);
    const result = JSON.parse(line.value);
    if (!(Math.abs(result.live / live - 1) < 0.02)) throw new Error(`${name} holds ${result.live}, not ${live}`);
    return { ...result, group };
  }
  return { name, round, stop: () => child.stdin.end() };
}

// Only one contestant works at a time, and they take turns, so a busy spell on the machine falls on all alike.
async function race(entries) {
  const running = [];
  const best = {};
  try {
    for (const [name, contestant] of entries) {
      console.error(`warming up: ${name}`);
      running.push(start(name, contestant));
      await running.at(-1).round();
    }
    for (let i = 0; i < rounds; i++) {
      for (const { name, round } of running) {
        const result = await round();
        const before = best[name] ?? result;
        best[name] = {
          ...result,
          ns: Math.min(result.ns, before.ns),
          decodeNs: Math.min(result.decodeNs, before.decodeNs),
          bytes: Math.max(result.bytes, before.bytes),
        };
      }
    }
  } finally {
    for (const { stop } of running) stop();
  }
  return best;
}

const figure = (value) => (Number.isFinite(value) ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : "");

function printTable(heading, rows) {
  if (rows.length === 0) return;
  const cells = [heading, ...rows].map((row) => row.map((cell) => (typeof cell === "string" ? cell : figure(cell))));
  const widths = heading.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const lines = cells.map((row) => row.map((cell, i) => (i ? cell.padStart(widths[i]) : cell.padEnd(widths[i]))));
  const rule = widths.map((width, i) => "-".repeat(width - 1) + (i ? ":" : "-"));
  lines.splice(1, 0, rule);
  console.log(`\n${lines.map((line) => `| ${line.join(" | ")} |`).join("\n")}`);
}

const groups = process.argv.slice(2);
if (groups.includes("solvers")) {
  const races = await solverRaces(build, {
    native: (json) => [`${build}/${here}/native`, "step", json],
    wasm: (path) => node(`${here}/wasm.js`, path),
  });
  Object.assign(contestants, races.contestants);
  targets.push(...races.targets);
}
const best = await race(Object.entries(contestants).filter(([, [group]]) => groups.includes(group)));
const results = Object.entries(best);

console.log(`${cpus()[0].model.trim()}, Node ${process.versions.node}, best of ${rounds} rounds`);
printTable(
  ["Simulation", "Alive", "Lanes", "ns a particle a tick", "Time over Mote's", "Bytes a particle"],
  results
    .filter(([, result]) => result.group !== "snapshots")
    .map(([name, { live, lanes, ns, bytes }]) => [name, live, lanes, ns, ns / best.Mote?.ns, bytes]),
);
printTable(
  ["Snapshots, for each particle", "Alive", "Bytes", "Encode, ns", "Decode, ns", "Key frame, bytes"],
  results
    .filter(([, result]) => result.group === "snapshots")
    .map(([name, { live, bytes, ns, decodeNs, keyBytes }]) => [name, live, bytes, ns, decodeNs, keyBytes]),
);

const verdicts = targets
  .map(([name, measure, side, limit]) => [name, measure(best), side, limit])
  .filter(([, value]) => Number.isFinite(value))
  .map(([name, value, side, limit]) => {
    const met = side === "at most" ? value <= limit : value >= limit;
    return [name, value, `${side} ${figure(limit)}`, met ? "met" : "MISSED"];
  });
printTable(["Target", "Measured", "Limit", "Result"], verdicts);
process.exitCode = verdicts.some((row) => row.includes("MISSED")) ? 1 : 0;
