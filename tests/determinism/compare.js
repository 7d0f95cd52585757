// Compares the traces that make/determinism.mk collects: node compare.js check|pin SCENES TRACE...
// SCENES lists the scene files, a line each, and every TRACE has a line for each of them.
import { basename } from "node:path";
import { digestOf, engineVersion, forbiddenChanges, linesOf, readPins, stalePins, writePins } from "./pins.js";

const [action, list, ...traceFiles] = process.argv.slice(2);
const scenes = linesOf(list);
const isPinned = (scene) => scene.startsWith("tests/scenes/");

const builds = traceFiles.map((path) => ({
  name: basename(path, ".trace"),
  traces: linesOf(path).map((line) => {
    const [state, sprites, snapshots, emitted, lanes] = line.split(" ");
    return { state, sprites, snapshots, emitted: Number.parseInt(emitted, 16), lanes: Number.parseInt(lanes, 16) };
  }),
}));
const [reference] = builds;

function* disagreements() {
  for (const { name, traces } of builds) {
    const lanes = Number(name.match(/(\d)-lane/)?.[1] ?? traces[0].lanes);
    if (traces[0].lanes !== lanes) yield `${name} ran with ${traces[0].lanes} lanes`;
    for (const [i, scene] of scenes.entries()) {
      const part = ["state", "sprites", "snapshots"].find((key) => traces[i][key] !== reference.traces[i][key]);
      if (part) yield `${scene}: ${name} and ${reference.name} differ in ${part}`;
    }
  }
}

const traced = scenes.map((scene, i) => ({ scene, ...reference.traces[i] })).filter(({ scene }) => isPinned(scene));
const pinned = readPins();
const now = {
  engine: engineVersion(),
  scenes: new Map(traced.map(({ scene, state }) => [scene, { hash: state, digest: digestOf(scene) }])),
};
const faults = [
  ...disagreements(),
  ...traced
    .filter(({ emitted }) => !emitted)
    .map(({ scene }) => `${scene} makes no particles, so its hash shows nothing`),
  ...forbiddenChanges(pinned, now),
  ...(action === "pin" ? [] : stalePins(pinned, now)),
];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exit(1);
if (action === "pin") writePins(now);
console.log(`${scenes.length} scenes give the same bits in ${builds.map(({ name }) => name).join(", ")}`);
