// Compares the traces that make/determinism.mk collects: node compare.js check|pin SCENES TRACE...
// SCENES lists the scene files, a line each, and every TRACE has a line for each of them.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const PINS = "tests/scenes/hashes.txt";
const [action, list, ...traceFiles] = process.argv.slice(2);
const linesOf = (path) => readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);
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

function* stalePins() {
  const pins = new Map(linesOf(PINS).map((line) => line.split("  ").reverse()));
  for (const [i, scene] of scenes.entries()) {
    if (!isPinned(scene)) continue;
    const { state, emitted } = reference.traces[i];
    if (emitted === 0) yield `${scene} makes no particles, so its hash shows nothing`;
    if (!pins.has(scene)) yield `${scene} has no pinned hash: run \`make pin-hashes\``;
    else if (pins.get(scene) !== state) {
      yield `${scene} no longer gives its pinned hash. If that is meant, run \`make pin-hashes\`, and unless the ` +
        "scene itself changed, raise MOTE_ENGINE_VERSION";
    }
  }
}

if (action === "pin") {
  const lines = scenes.flatMap((scene, i) => (isPinned(scene) ? [`${reference.traces[i].state}  ${scene}\n`] : []));
  writeFileSync(PINS, lines.join(""));
}
const faults = [...disagreements(), ...stalePins()];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exit(1);
console.log(`${scenes.length} scenes give the same bits in ${builds.map(({ name }) => name).join(", ")}`);
